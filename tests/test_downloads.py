"""tiktoken downloads its vocabulary, so nothing that a test imports may import it. This only reads code."""

import ast
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parent.parent


def imported_by(path):
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{each.name}" for each in node.names))


def reached_from(paths):
    """Returns what these files import, directly or through a benchmark."""
    found, waiting = set(), list(paths)
    while waiting:
        new = set(imported_by(waiting.pop())) - found
        found |= new
        files = (ROOT / f"{name.replace('.', '/')}.py" for name in new if name.startswith("benchmarks."))
        waiting += filter(Path.exists, files)
    return found


def test_no_test_imports_the_tokenizer():
    assert "tiktoken" in reached_from([ROOT / "benchmarks/tokens.py"])
    files = (path for folder in ("app", "tests") for path in (ROOT / folder).rglob("*.py"))
    suspects = [path for path in files if any(w in path.read_bytes() for w in (b"benchmarks", b"tiktoken"))]
    reached = reached_from(suspects)
    assert "benchmarks.cluster.client" in reached and "tiktoken" not in reached
