"""Where each client keeps its servers, skills and rules."""

import os
import sys
from pathlib import Path
from typing import Literal

from msgspec import Struct

from vaultkit.errors import VaultError
from vaultkit.features.connect.environment import Passing

Base = Literal["project", "home", "config", "apps", "packages", "cline", "codex"]


class Place(Struct, frozen=True):
    """A file of servers."""

    base: Base
    path: str
    key: str = "mcpServers"
    form: Literal["standard", "stdio", "local"] = "standard"  # the last two are the entry's `type`
    comments: bool = False  # whether the client reads JSON that has them
    passing: Passing = "references"  # how the server gets the client's environment variables
    timeout: int | None = None  # in seconds, for a client whose own limit is too short for a start


class Client(Struct, frozen=True):
    """Paths are relative to the project."""

    places: tuple[Place, ...]
    next_step: str
    skills: str | None = None
    agents: str | None = None
    hooks: tuple[str, str] | None = None  # the file, and the client's name for `hooks_for`
    rule: str | None = None
    rule_header: str | None = None  # frontmatter for a file of our own; without it, a block in a shared one

    def existing(self, project: Path) -> list[tuple[Place, Path]]:
        return [(place, file) for place in self.places for file in _files(place, project) if file.exists()]

    def chosen(self, project: Path) -> tuple[Place, Path]:
        """The first file that exists, else the first that can be made."""
        place = next(place for place in self.places if "*" not in place.path)
        return next(iter(self.existing(project)), (place, _files(place, project)[0]))


CLIENTS = {
    "claude-code": Client(
        (Place("project", ".mcp.json", passing="all"),),
        "Start Claude Code here, and approve the server when it asks.",
        skills=".claude/skills",
        agents=".claude/agents",
        hooks=(".claude/settings.local.json", "claude-code"),
    ),
    "claude-desktop": Client(
        (
            Place(
                "packages", "Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json", passing="values"
            ),
            Place("apps", "Claude/claude_desktop_config.json", passing="values"),
        ),
        "Quit Claude Desktop and start it again.",
    ),
    "cursor": Client(
        (Place("project", ".cursor/mcp.json"),),
        "Open this folder in Cursor, and switch the server on.",
        skills=".cursor/skills",
        rule=".cursor/rules/vaultkit.mdc",
        rule_header="alwaysApply: true",
    ),
    "opencode": Client(
        (
            Place("project", "opencode.json", "mcp", "local", comments=True, passing="all"),
            Place("project", "opencode.jsonc", "mcp", "local", comments=True, passing="all"),
        ),
        "Start opencode here.",
        skills=".agents/skills",
        rule="AGENTS.md",
    ),
    "cline": Client(
        (Place("cline", "settings/cline_mcp_settings.json", timeout=60),),
        "Start a new task in Cline.",
        skills=".agents/skills",
        rule="AGENTS.md",
    ),
    "windsurf": Client(
        (Place("config", "devin/mcp_config.json"), Place("home", ".codeium/windsurf/mcp_config.json")),
        "Restart the editor.",
        skills=".agents/skills",
        rule="AGENTS.md",
    ),
    "vscode": Client(
        (
            Place("project", ".mcp.json", passing="all"),
            Place("project", ".vscode/mcp.json", "servers", "stdio", comments=True, passing="all"),
        ),
        "Open this folder in VS Code, and trust the server when it asks.",
        skills=".agents/skills",
        rule=".github/instructions/vaultkit.instructions.md",
        rule_header='applyTo: "**"',
    ),
    "codex": Client(
        (
            Place("project", ".codex/config.toml", "mcp_servers", passing="names"),
            Place("codex", "config.toml", "mcp_servers", passing="names"),
        ),
        "Start Codex here, and trust the project and its hooks when it asks.",
        hooks=(".codex/hooks.json", "codex"),
        skills=".agents/skills",
        rule="AGENTS.md",
    ),
}


def find_client(name: str) -> Client:
    if client := CLIENTS.get("-".join(name.lower().replace("_", " ").split())):
        return client
    raise VaultError("usage", f'There is no client "{name[:50]}". There are: {", ".join(CLIENTS)}.')


def _files(place: Place, project: Path) -> list[Path]:
    if place.base == "cline" and (named := os.environ.get("CLINE_MCP_SETTINGS_PATH", "").strip()):
        return [project / named]
    folder = _folder(place.base, project)
    return list(folder.glob(place.path)) if "*" in place.path else [folder / place.path]


def _folder(base: Base, project: Path) -> Path:
    """These are the clients' own rules, which differ from the platform's: hence no platformdirs."""
    home = Path.home()

    def named_by(variable: str, usual: str | Path) -> Path:
        return Path(os.environ.get(variable, "").strip() or home / usual)

    roaming, xdg = named_by("APPDATA", "AppData/Roaming"), named_by("XDG_CONFIG_HOME", ".config")
    return {
        "project": project,
        "home": home,
        "config": roaming if sys.platform == "win32" else xdg,
        "apps": {"win32": roaming, "darwin": home / "Library/Application Support"}.get(sys.platform, xdg),
        "packages": named_by("LOCALAPPDATA", "AppData/Local") / "Packages",
        "cline": named_by("CLINE_DATA_DIR", named_by("CLINE_DIR", ".cline").absolute() / "data"),
        "codex": named_by("CODEX_HOME", ".codex"),
    }[base]


def is_clients_own(path: str) -> bool:
    """Whether a client takes this file of a project for a skill, an agent or a rule."""
    places = (place for each in CLIENTS.values() for place in (each.skills, each.agents, each.rule) if place)
    return any(f"{path}/".startswith(f"{place}/") for place in places)
