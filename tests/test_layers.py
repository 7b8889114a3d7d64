"""Imports point one way: nmrsite -> nmr -> search_engine."""

import ast
from graphlib import TopologicalSorter

import pytest

from tests.sites import ROOT

NOT_SHIPPED = {"tests", "benchmarks", "scripts", "examples"}


def imported_by(path):
    """Top-level packages, also those imported inside a function."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [("search_engine", {"nmr", "nmrsite", "django", "zmq", "celery"}), ("nmr", {"nmrsite"}), ("nmrsite", set())],
)
def test_imports_point_one_way(package, forbidden):
    imports = {(path, name) for path in (ROOT / package).rglob("*.py") for name in imported_by(path)}
    assert imports
    assert [(path, name) for path, name in imports if name in forbidden | NOT_SHIPPED] == []


def test_no_import_inside_a_function_hides_a_cycle():
    paths = [path for package in ("nmr", "search_engine") for path in (ROOT / package).rglob("*.py")]
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path for path in paths}
    graph = TopologicalSorter()
    for module, path in modules.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                graph.add(module, *(name if name in modules else node.module for name in names))
    assert set(graph.static_order()) >= {"nmr.searching", "search_engine.search"}  # a cycle raises
