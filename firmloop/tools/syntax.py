"""A loaded function's syntax tree, which unlike its instructions is the same on every version of Python."""

import ast
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path
from types import CodeType
from typing import Any

from firmloop.tools import bytecode

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_WITHOUT_MEANING = ("annotation", "returns", "decorator_list", "type_comment", "ctx", "kind")


def of(code: CodeType) -> Any | None:
    """Describe a function, as JSON. None unless its file still holds the very code that was loaded."""
    return _described(code, code.co_filename)


@lru_cache(maxsize=4096)
def _described(code: CodeType, path: str) -> Any | None:
    try:
        functions, compiled = _read(Path(path).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return None
    found = [each for each in functions if _is_source_of(each, code)] if code in compiled else []
    return _tree(max(found, key=lambda each: each.col_offset)) if found else None


@lru_cache(maxsize=16)
def _read(source: bytes) -> tuple[list[_Function], set[CodeType]]:
    module = ast.parse(decode_source(source))
    functions = [node for node in ast.walk(module) if isinstance(node, _Function)]
    return functions, set(bytecode.with_inner(compile(module, "", "exec", dont_inherit=True)))


def _is_source_of(function: _Function, code: CodeType) -> bool:
    if not isinstance(function, ast.Lambda):
        first_line = min(each.lineno for each in (function, *function.decorator_list))
        return (function.name, first_line) == (code.co_name, code.co_firstlineno)
    if (code.co_name, code.co_firstlineno) != ("<lambda>", function.lineno):
        return False
    # A line can hold several. Of those whose body holds one of the instructions, the innermost is the one.
    body = function.body
    begins, ends = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    spans = [((line, start or 0), (last or 0, end)) for line, last, start, end in code.co_positions() if line and end]
    return any(begins <= start and end <= ends for start, end in spans)


def _tree(node: Any) -> Any:
    """Leave out docstrings, annotations and the empty fields that a newer Python adds."""
    if isinstance(node, list):
        return [_tree(each) for each in node if not (type(each) is ast.Expr and type(each.value) is ast.Constant)]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = ((name, value) for name, value in ast.iter_fields(node) if name not in _WITHOUT_MEANING)
    return [type(node).__name__, {name: _tree(value) for name, value in fields if value is not None and value != []}]
