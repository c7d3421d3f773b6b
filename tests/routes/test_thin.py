"""What import-linter cannot see: a route could reach the database through the services that it is handed."""

import ast

from tests.support.needs import ROOT


def test_no_route_touches_the_database():
    modules = list((ROOT / "app/routes").rglob("*.py"))
    found = [
        f"{path.name}:{node.lineno}"
        for path in modules
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute) and node.attr in ("db", "_db")
    ]
    assert modules
    assert found == []
