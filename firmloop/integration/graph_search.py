"""Finding the gates and nodes that a graph holds, before any of its steps has run."""

import gc
import sys
from asyncio import AbstractEventLoop
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from logging import Logger
from threading import Thread
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import TypeVar

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseLanguageModel
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore

from firmloop.loop.services import Services

T = TypeVar("T")
_MAX_OBJECTS = 100_000
_LIBRARIES = ("langchain", "langgraph", "langsmith", "deepagents", "pydantic", "typing_extensions")
_DEAD_ENDS = (
    *(BaseCheckpointSaver, BaseStore, BaseLanguageModel, BaseCallbackHandler, Services),
    *(ModuleType, FrameType, Logger, Thread, AbstractEventLoop),
)
"""They hold no tools, and lead to much of the process."""


def held_by(graph: object, candidates: Sequence[T]) -> list[T]:
    """Return the candidates that a graph refers to: through its nodes and tools, and what their code names."""
    wanted = {id(each): each for each in candidates}
    found: list[T] = []
    seen, queue = {id(graph): graph}, deque([graph])
    while queue and wanted and len(seen) < _MAX_OBJECTS:
        for each in _referents(queue.popleft()):
            if id(each) not in seen and gc.is_tracked(each):
                seen[id(each)] = each
                if id(each) in wanted:
                    found.append(wanted.pop(id(each)))
                else:
                    queue.append(each)
    return found


def _referents(holder: object) -> Iterable[object]:
    kind = type(holder)  # Not `isinstance`, which would run the code of a proxy.
    # An annotation leads to the caches of `typing`, and from there to the classes of the whole process.
    if issubclass(kind, _DEAD_ENDS) or kind.__module__ == "typing":
        return ()
    if type(holder) is dict and "__spec__" in holder:  # Of a module's globals, only those that code names count.
        return ()
    if type(holder) is FunctionType:
        return [holder.__closure__, holder.__defaults__, holder.__kwdefaults__, *_named_globals(holder)]
    if issubclass(kind, type) and _is_library(getattr(holder, "__module__", None)):
        return ()
    return gc.get_referents(holder)


def _named_globals(function: FunctionType) -> list[object]:
    if _is_library(function.__globals__.get("__name__")):
        return []
    names = set(_names(function.__code__))
    values = [function.__globals__.get(name) for name in names]
    modules = [each for each in values if type(each) is ModuleType and not _is_library(each.__name__)]
    return [*values, *(vars(module).get(name) for module in modules for name in names)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _is_library(module: object) -> bool:
    package = str(module).partition(".")[0]
    return package == "firmloop" or package in sys.stdlib_module_names or package.startswith(_LIBRARIES)
