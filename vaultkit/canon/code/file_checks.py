"""The part of a check that ties a note to files: making it, renewing it, and its verdict."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.canon.code.comparing import Found, extent, look_up
from vaultkit.canon.code.pins import Pin, hash_of
from vaultkit.canon.code.project import Project
from vaultkit.canon.code.projects import Projects
from vaultkit.errors import VaultError
from vaultkit.results import Checked

_MOST_PINS = 100
_MOST_NAMED = 3
_LONGEST_NAME = 1000
_UNEXPLAINED = {state: Checked(state) for state in ("holds", "changed", "gone")}


class FileCheck(Struct, frozen=True):
    pins: tuple[Pin, ...]
    repo: str = ""
    commit: str = ""  # HEAD when the pins were made
    source: str = ""  # without `repo`, the git source in whose folder the paths lie

    def properties(self) -> dict[str, object]:
        return {
            "check_source": self.source or None,
            "check_repo": self.repo or None,
            "check_commit": self.commit or None,
            "check_files": [str(pin) for pin in self.pins] or None,
        }


def pin_files(projects: Projects, names: Sequence[str]) -> FileCheck:
    """Each name is `path` or `path#text`, and may start with a git source's name and a colon."""
    if len(names) > _MOST_PINS or any(len(name) > _LONGEST_NAME for name in names):
        raise VaultError("limit", f"files takes {_MOST_PINS} names of {_LONGEST_NAME} characters at most.")
    sources = [
        source if projects.is_source(source) else "" for source, _, _ in (n.partition(":") for n in names)
    ]
    sources = [source if ":" in name else "" for source, name in zip(sources, names, strict=True)]
    if len(set(sources) - {""}) > 1:
        raise VaultError("usage", "The files of one note must come from one git source.")
    names = [name.removeprefix(f"{source}:").strip() for source, name in zip(sources, names, strict=True)]
    source = max(sources)
    project = projects.source(source) if source else projects.for_new_pins(names[0].partition("#")[0])
    return _made_now(project, [_pin(project, name) for name in names])


def renew(projects: Projects, check: FileCheck) -> tuple[FileCheck, list[str]]:
    """The same files as they are now, under their present names; and those that are gone."""
    project, pins = _located(projects, check)
    kept, gone = [], []
    for pin in pins:
        found = look_up(project, pin, check.commit)
        if found.path and found.state != "gone":
            kept.append(Pin(project.allowed(found.path, pinning=True), pin.text, pin.hash and found.hash))
        else:
            gone.append(pin.name)
    return _made_now(project, kept), gone


def check_files(projects: Projects, check: FileCheck, *, explained: bool = True) -> Checked:
    """Without `explained`, only the verdict, which seldom needs git."""
    try:
        project, pins = _located(projects, check)
        found = [look_up(project, pin, check.commit) for pin in pins]
        states = [each.state for each in found]
        state = "gone" if "gone" in states else "changed" if "changed" in states else "holds"
        if state != "holds" and not check.repo and projects.is_flag(check.source):
            _require_own_history(project, pins, found)
        if not explained:
            return _UNEXPLAINED[state]
        evidence = [
            _evidence(project, pin, check.commit, each) for pin, each in zip(pins, found, strict=True)
        ]
        source = f"{project.checkout.identity.name} on {project.checkout.branch}"
        return Checked(state, _reason(evidence), source, evidence=evidence, of_code=True)
    except (VaultError, OSError) as error:
        reason = (
            error.message if isinstance(error, VaultError) else f"A file cannot be read: {error.strerror}."
        )
        return Checked("unknown", reason, check.repo.partition(" @ ")[0] or check.source, of_code=True)


def _located(projects: Projects, check: FileCheck) -> tuple[Project, Sequence[Pin]]:
    """The pins' paths start at the top of the repository."""
    if check.repo:
        return projects.named(check.repo), check.pins
    project = projects.source(check.source)
    within = project.folder.relative_to(project.checkout.root).as_posix()
    return project, [
        replace(pin, path=posixpath.normpath(posixpath.join(within, pin.path))) for pin in check.pins
    ]


def _require_own_history(project: Project, pins: Sequence[Pin], found: list[Found]) -> None:
    """`--git .` is another repository in each project, so a difference alone proves nothing."""
    for pin, each in zip(pins, found, strict=True):
        if not pin.hash or each.state == "holds" or extent(project, pin, "", each)["exact"]:
            return
    raise VaultError(
        "not_found",
        "The check names no repository, and no recent commit of this one has its files as they were. "
        "In its own project, ground it again with files.",
    )


def _made_now(project: Project, pins: list[Pin]) -> FileCheck:
    if not pins:
        return FileCheck(())
    return FileCheck(tuple(dict.fromkeys(pins)), str(project.checkout.identity), project.checkout.commit)


def _pin(project: Project, name: str) -> Pin:
    for path, text in _readings(project, name):
        if (data := project.read(path, pinning=True)) is None:
            continue
        pin = Pin(project.allowed(path, pinning=True), text)
        if (part := pin.part_of(data)) is None:
            raise VaultError(
                "not_found",
                f'No line of {pin.path} holds "{text[:100]}". After #, give text that is in the file.',
            )
        return replace(pin, hash=hash_of(part))
    raise VaultError(
        "not_found",
        f'{project.folder.name} has no file "{name.partition("#")[0][:200]}". '
        "Give the path of a file, from the top of the repository.",
    )


def _readings(project: Project, name: str) -> Iterator[tuple[str, str]]:
    """As (path, text). A file's name may hold a #, and a path may start at the working folder."""
    here, root = Path.cwd(), project.checkout.root
    bases = dict.fromkeys([here, project.folder] if here.is_relative_to(project.folder) else [project.folder])
    for cut in [*(place for place, letter in enumerate(name) if letter == "#"), len(name)][:4]:
        path, text = name[:cut].replace("\\", "/"), name[cut + 1 :].strip()
        if os.path.isabs(path) and "\0" not in path:
            # The project may be reached through a link, as temporary folders are on macOS.
            tops = (each for each in Path(path).parents if os.path.realpath(each) == str(root))
            top = next(tops, None)
            yield (Path(path).relative_to(top).as_posix() if top else path), text
        else:
            yield from ((posixpath.join(*base.relative_to(root).parts, path), text) for base in bases)


def _evidence(project: Project, pin: Pin, commit: str, found: Found) -> dict[str, Any]:
    evidence: dict[str, Any] = {"file": pin.name, "state": found.state}
    if found.path not in (None, pin.path):
        evidence["renamed_to"] = found.path
    if found.state == "changed":
        evidence |= extent(project, pin, commit, found)
    if found.state != "holds" and project.checkout.has(commit) and project.checkout.distance_from(commit)[0]:
        evidence["commit_not_on_branch"] = True
    return evidence


def _reason(evidence: list[dict[str, Any]]) -> str:
    telling = [each for each in evidence if each["state"] != "holds"] or evidence
    telling = sorted(telling, key=lambda each: (each["state"] != "gone", "renamed_to" not in each))
    words = [_in_words(each) for each in telling[:_MOST_NAMED]]
    if len(telling) > _MOST_NAMED:
        words.append(f"{len(telling) - _MOST_NAMED} more")
    if any("commit_not_on_branch" in each for each in telling):
        words.append("noted at a commit that this branch lacks")
    return ", ".join(words)


def _in_words(file: dict[str, Any]) -> str:
    words = [" ".join(file["file"].split())[:120]]
    if "renamed_to" in file:
        words.append(f"(now {file['renamed_to']})")
    if file["state"] == "gone":
        words.append("is gone")
    if "added" in file:
        words.append(f"{'' if file['exact'] else 'about '}+{file['added']} -{file['removed']} lines")
    elif file["state"] == "changed":
        words.append("differs")
    if file.get("since"):
        words.append(f"since {file['since'][:7]}")
    return " ".join(words)
