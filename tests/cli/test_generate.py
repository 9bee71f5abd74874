import ast

from vaultkit.cli.generate import CHECKOUT, generated
from vaultkit.declare.registry import all_verbs


def test_generated_files_are_current():
    stale = [path for path, text in generated() if path.read_text("utf-8") != text]
    assert not stale, "Run `python -m vaultkit.cli.generate`."


def test_every_verb_is_a_typed_method():
    methods = ast.parse((CHECKOUT / "vaultkit/verb_methods.pyi").read_text("utf-8")).body[-1].body
    assert {verb.function.__name__ for verb in all_verbs()} <= {method.name for method in methods}
