"""The command line. Its arguments, help and output all derive from the verbs' declarations."""

from vaultkit.uncollected import uncollected


def main() -> int:
    with uncollected():
        from vaultkit.cli.program import run_program

    return run_program()
