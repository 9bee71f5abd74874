"""One run of `vaultkit`: read the words, call the verb, print the outcome, choose the exit status."""

import io
import os
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from vaultkit.cli.output import as_refusal, print_envelope, print_error, print_result
from vaultkit.cli.printable import printable
from vaultkit.cli.progress import ProgressBar
from vaultkit.cli.words import Invocation
from vaultkit.declare.arguments import checked_arguments
from vaultkit.declare.declaration import Command, Verb
from vaultkit.errors import NeedsConsent, VaultError
from vaultkit.results import Result
from vaultkit.store.locating import default_vault, locate_vault
from vaultkit.uncollected import uncollected
from vaultkit.vault import Vault

# As a shell reports a program that SIGINT or SIGPIPE ended.
_INTERRUPTED, _READER_GONE = 130, 141


def run_program() -> int:
    _fill_closed_streams()
    _use_utf8()
    try:
        status = _answer(Invocation(sys.argv[1:]))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:  # stdout takes no more.
        # Python flushes stdout once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _READER_GONE if isinstance(error, BrokenPipeError) else 1
    return status


def _fill_closed_streams() -> None:
    """A scheduler may close some. The next file to be opened would take their place, and their output."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115


def _use_utf8() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments and file names are decoded by a setting that only a new interpreter can change.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "vaultkit", *sys.argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _answer(invocation: Invocation) -> int:
    as_json, understood = "json" in invocation.switches, False
    try:
        with uncollected():  # This imports the verb.
            invocation.read()
        verb = invocation.verb
        if invocation.switches & {"help", "version"} or not (verb or as_json):
            return _explain(invocation)
        if not verb:
            raise VaultError("usage", "Name a verb. `vaultkit --help` lists them.")
        args, understood = checked_arguments(verb, invocation.arguments(verb)), True
        result = _run(invocation, verb, args)
        if not _is_lasting(verb):
            (print_envelope if as_json else print_result)(result)
    except Exception as error:
        refusal = as_refusal(error)
        if as_json:
            print_envelope(refusal)
        elif invocation.verb and not understood:
            print_error(refusal, f"\nSee `vaultkit {invocation.verb.spelling} --help`.")
        else:
            print_error(refusal)
        return 2 if refusal.code == "usage" else 1
    return int(result.failed())


def _is_lasting(verb: Verb) -> bool:
    return isinstance(verb, Command) and verb.lasting


def _explain(invocation: Invocation) -> int:
    from importlib.metadata import version

    from vaultkit.cli.help import family_help, overview, verb_help

    if "version" in invocation.switches:
        print("vaultkit", version("vaultkit"))
    elif invocation.family:
        print(family_help(invocation.family))
    else:
        print(verb_help(invocation.verb) if invocation.verb else overview())
    return 0 if invocation.switches & {"help", "version"} else 2


def _chosen_vault(invocation: Invocation, verb: Verb) -> Path:
    """Says so when it is the default one, since a person may take that for the project's."""
    given = invocation.settings.get("vault")
    root = locate_vault(given, else_here=isinstance(verb, Command) and verb.defaults_to_here)
    is_quiet = "json" in invocation.switches or (isinstance(verb, Command) and verb.quiet)
    if not is_quiet and root != locate_vault(given, else_here=True) and root == default_vault():
        adopting = ", and `vaultkit init` makes this folder one" if Path(".obsidian").is_dir() else ""
        print(f"Using the default vault, {root}. --vault DIR names another{adopting}.", file=sys.stderr)
    return root


def _run(invocation: Invocation, verb: Verb, args: dict[str, Any]) -> Result:
    settings, agent = invocation.settings, "agent" in invocation.switches
    root = _chosen_vault(invocation, verb)
    with (
        Vault.open(root, agent=agent, actor=settings.get("as"), sources=invocation.sources) as vault,
        closing(ProgressBar()) as bar,
    ):
        if sys.stderr.isatty() and not _is_lasting(verb):
            vault.workspace.progress = bar
        while True:
            try:
                return vault.run(verb, args)
            except NeedsConsent as question:
                can_ask = sys.stdin.isatty() and sys.stderr.isatty() and "yes" in verb.parameters
                if args.get("yes") or not can_ask:
                    raise
                bar.close()
                if question.choice:
                    switch, wording = question.choice
                    args = args | {switch: _agrees(f"{wording}\n{switch.capitalize()}?")}
                elif _agrees(f"{question.what_will_happen}\nGo ahead?"):
                    args = args | {"yes": True}
                else:
                    raise VaultError(question.code, "Not done, since you did not agree.") from None


def _agrees(question: str) -> bool:
    print(printable(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.buffer.readline().strip().lower() in (b"y", b"yes")
