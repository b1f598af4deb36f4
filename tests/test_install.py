"""What is installed is enough. .ci/versions runs this on the newest and the lowest versions."""

import ast
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import surefoot

SOURCES = sorted(Path(surefoot.__file__).parent.rglob("*.py"))
# The first has no wheel for some Pythons. The second is a peer, which only the ablation loads.
OPTIONAL = ("onnxruntime", "langchain")


def test_every_import_finds_its_names_even_one_inside_a_function():
    missing = []
    for source in SOURCES:
        for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                wanted = [(alias.name, None) for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and not node.level:
                wanted = [(node.module, alias.name) for alias in node.names]
            else:
                continue
            missing += [(source.name, *each) for each in wanted if not is_there(*each)]
    assert (bool(SOURCES), missing) == (True, [])


def is_there(module, name):
    package = module.partition(".")[0]
    if package in OPTIONAL and not find_spec(package):
        return True
    try:
        if not hasattr(import_module(module), name or "__name__"):
            import_module(f"{module}.{name}")
    except ImportError:
        return False
    return True
