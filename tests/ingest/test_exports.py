"""The package's lazy names are those that the type checker sees."""

import ast
from pathlib import Path

from tracemart import ingest


def test_each_typed_name_is_loaded_from_the_same_module():
    tree = ast.parse(Path(ingest.__file__).read_text("utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.level]
    typed = {alias.name: node.module for node in imports for alias in node.names}
    assert typed == ingest._MODULE_OF
    assert all(hasattr(ingest, name) for name in typed)
