"""import-linter finds circles between siblings. This test also finds those through an `__init__`."""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def order_of_imports(package):
    """Raises CycleError, naming the modules, if there is no such order."""
    graph = grimp.build_graph(package, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    return list(TopologicalSorter(imports).static_order())


def test_imports_form_no_circle():
    order = order_of_imports("vaultkit")
    assert order.index("vaultkit.errors") < order.index("vaultkit.vault")


def test_a_circle_through_an_import_inside_a_function_is_found(tmp_path, monkeypatch):
    (tmp_path / "circular").mkdir()
    (tmp_path / "circular/__init__.py").write_text("from circular.part import late\nNAME = 1\n")
    (tmp_path / "circular/part.py").write_text("def late():\n    from circular import NAME\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CycleError):
        order_of_imports("circular")
