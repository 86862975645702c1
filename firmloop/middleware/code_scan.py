"""What a tool's code takes from its run without a parameter for it, found before anyone is asked to approve it.

It follows the functions that the tool names or holds, such as its helpers and an MCP client's interceptors, but not
those of other installed packages. What it misses fails aloud when the tool reads it: see `injection.Recorded`.
"""

import dis
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from inspect import getattr_static
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool
from langgraph.config import get_config, get_store, get_stream_writer
from langgraph.runtime import get_runtime

from firmloop.tools.langchain import body_of

_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_GETTERS = (get_runtime, get_config, ensure_config, get_store, get_stream_writer)
_ONLY_IN_A_RUN = {"store", "stream_writer", "emit_output_delta", "execution_info"}
_MAX_OBJECTS = 2000


@dataclass
class CodeScan:
    getters: set[Any] = field(default_factory=set)
    """Those of LangGraph's functions for reading the current run that it calls."""
    words: set[str] = field(default_factory=set)
    """The attributes and the texts that it names."""
    of_state: set[str] = field(default_factory=set)
    """Those that it names directly after `state`."""
    uses_runtime: bool = False
    """It reads a variable or an attribute named `runtime`, as an MCP interceptor does with `request.runtime`."""

    def reads_context(self, *, is_given_runtime: bool) -> bool:
        return get_runtime in self.getters or (is_given_runtime and self.uses_runtime)

    def reads_config(self) -> bool:
        return not self.getters.isdisjoint((get_config, ensure_config))

    def needs_graph(self, *, is_given_runtime: bool) -> bool:
        """Whether it uses the store or the stream, which exist only in the agent's own run."""
        has_runtime = is_given_runtime or get_runtime in self.getters
        calls = not self.getters.isdisjoint((get_store, get_stream_writer))
        return calls or (has_runtime and not self.words.isdisjoint(_ONLY_IN_A_RUN))


def scan(tool: BaseTool) -> CodeScan:
    found, body = CodeScan(), body_of(tool)
    package = str(getattr(body, "__module__", "")).partition(".")[0]
    own = [MethodType(type(tool)._run, tool), MethodType(type(tool)._arun, tool)] if body is type(tool)._run else []
    pending: list[Any] = [*own, getattr(tool, "func", None), getattr(tool, "coroutine", None)]
    seen: dict[int, Any] = {}
    while pending and len(seen) < _MAX_OBJECTS:
        if id(each := pending.pop()) in seen:
            continue
        seen[id(each)] = each
        function, holder = (each.__func__, each.__self__) if isinstance(each, MethodType) else (each, None)
        if any(function is getter for getter in _GETTERS):
            found.getters.add(function)
        elif not isinstance(function, FunctionType):
            pending += _callables_in(each)
        elif str(function.__module__).partition(".")[0] == package or not _is_installed(function):
            _note(found, function.__code__)
            pending += _named_by(function, holder)
        elif hasattr(function, "__wrapped__"):
            pending.append(function.__wrapped__)
    return found


def _is_installed(function: FunctionType) -> bool:
    return function.__code__.co_filename.startswith(_INSTALLED)


def _callables_in(value: Any) -> list[Any]:
    if isinstance(value, partial):
        return [value.func]
    if isinstance(value, list | tuple):
        return [item for item in value[:100] if callable(item)]
    call = getattr_static(type(value), "__call__", None)
    return [MethodType(call, value)] if isinstance(call, FunctionType) else []


def _named_by(function: FunctionType, holder: Any) -> Iterator[Any]:
    """The values that a function can reach by name: its globals and captured variables, and their attributes."""
    names = {value for kind, value in _tokens(function.__code__) if kind != "text"}
    values = [holder, *(function.__globals__.get(name) or sys.modules.get(name) for name in names)]
    for cell in function.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:  # The variable has no value yet.
            continue
    for value in values:
        if value is not None:
            yield value
            yield from _attributes(value, names)


def _attributes(value: Any, names: set[str]) -> Iterator[Any]:
    for name in names:
        attribute = getattr_static(value, name, None)  # It runs no property.
        is_method = isinstance(attribute, FunctionType) and not isinstance(value, ModuleType | type)
        if callable(attribute):
            yield MethodType(attribute, value) if is_method else attribute


def _note(found: CodeScan, code: CodeType) -> None:
    tokens = [token for token in _tokens(code) if token != ("attribute", "get")]
    found.words.update(value for kind, value in tokens if kind != "name")
    for (kind, value), (next_kind, next_value) in pairwise([*tokens, ("name", "")]):
        if value == "state" and kind != "text" and next_kind != "name":
            found.of_state.add(next_value)
        if value == "runtime" and (kind == "attribute" or next_kind == "attribute"):
            found.uses_runtime = True


@lru_cache(maxsize=4096)
def _tokens(code: CodeType) -> list[tuple[str, str]]:
    """The names, attributes and texts that some code reads, in order, with those of the functions inside it."""
    tokens: list[tuple[str, str]] = []
    for instruction in dis.get_instructions(code):
        operation, value = instruction.opname, instruction.argval
        if isinstance(value, CodeType):
            tokens += _tokens(value)
        elif operation in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM"):
            tokens.append(("attribute", value))
        elif operation == "LOAD_CONST":
            tokens += [("text", value)] if isinstance(value, str) else []
        elif "LOAD_" in operation or operation == "IMPORT_NAME":
            names = value if isinstance(value, tuple) else [value]
            tokens += [("name", name) for name in names if isinstance(name, str)]
    return tokens
