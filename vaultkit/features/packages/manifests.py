"""What the plugin and the bundle declare. Their hooks and skills are those of `connect`."""

import json
import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vaultkit.features.hooks import hooks_for

CLIENT = "claude-code"
_AUTHOR = {"name": "The vaultkit authors"}
_VAULT = {
    "type": "directory",
    "title": "Vault folder",
    "description": "Your Obsidian vault or folder of notes, or an empty folder. It gets vaultkit.toml, and "
    "its files are committed to git. No note is changed.",
    "required": True,
}
_RECORD = {
    "type": "boolean",
    "title": "Record conversations",
    "description": "In every project, what you type and what the agent answers, with known kinds of secret "
    "masked, goes as notes into the vault, its git history and any remote that you sync it with.",
    "default": False,
}


def manifest_files(checkout: Path) -> Iterator[tuple[Path, str]]:
    """Each file with its text."""
    project = tomllib.loads((checkout / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    about = {key: project[key] for key in ("name", "version", "description", "license")} | {"author": _AUTHOR}
    files = {
        ".claude-plugin/plugin.json": about | _plugin(checkout),
        ".claude-plugin/marketplace.json": _marketplace(about),
        "install/manifest.json": {"manifest_version": "0.4"} | about | _bundle(),
    }
    for path, data in files.items():
        yield checkout / path, json.dumps(data, indent=2) + "\n"


def _plugin(checkout: Path) -> dict[str, Any]:
    server = _server("${CLAUDE_PLUGIN_ROOT}", "--project=${CLAUDE_PROJECT_DIR}")
    # install/hook.sh runs this environment's Python.
    server["env"]["UV_PROJECT_ENVIRONMENT"] = "${CLAUDE_PLUGIN_DATA}/environment"
    hooks: dict[str, list[Any]] = {}
    for hook in hooks_for(CLIENT, record=True):
        words = shlex.join([hook.event, "--matcher", hook.matcher] if hook.matcher else [hook.event])
        # sh exits with 2 if the script is gone, as after an update, and that would reject the prompt.
        line = f'sh "${{CLAUDE_PLUGIN_ROOT}}/install/hook.sh" {words}; exit 0'
        hooks.setdefault(hook.event, []).append(hook.group({"command": line}))
    agents = sorted(checkout.glob("templates/agents/*.md"))
    return {
        "userConfig": {"vault": _VAULT, "record": _RECORD},
        "mcpServers": {"vaultkit": server},
        "hooks": hooks,
        "skills": "./templates/skills",
        "agents": [f"./{file.relative_to(checkout).as_posix()}" for file in agents],
    }


def _marketplace(about: dict[str, Any]) -> dict[str, Any]:
    named = {key: about[key] for key in ("name", "description")}
    return named | {"owner": _AUTHOR, "plugins": [named | {"source": "./"}]}


def _bundle() -> dict[str, Any]:
    return {
        "server": {"type": "uv", "entry_point": "install/server.py", "mcp_config": _server("${__dirname}")},
        "user_config": {"vault": _VAULT},
        "tools_generated": True,
        "prompts_generated": True,
    }


def _server(root: str, *options: str) -> dict[str, Any]:
    """uv installs the package's own copy of vaultkit, with the versions in uv.lock."""
    python = ["python", "-X", "utf8", f"{root}/install/server.py", *options]
    return {
        "command": "uv",
        "args": ["run", "--project", root, "--frozen", "--no-dev", *python],
        "env": {"VAULTKIT_VAULT": "${user_config.vault}"},
    }
