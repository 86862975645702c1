"""Reading a user's function: its signature, and the schemas that its annotations give."""

import inspect
import re
import traceback
import typing
from functools import lru_cache, partial, reduce
from operator import or_
from types import FunctionType, NoneType, UnionType
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter
from pydantic.errors import PydanticUserError

from firmloop.cases.errors import DomainError
from firmloop.cases.pending import Pending
from firmloop.cases.values import Schema
from firmloop.tools.signatures import ABSENT, Function, Parameter

_LOCAL_NAMES = WeakKeyDictionary[FunctionType, dict[str, Any]]()


def note_local_names(*functions: Any) -> None:
    """Keep the local classes that postponed annotations name, while the functions that define them still run."""
    for function in map(_innermost, functions):
        if isinstance(function, FunctionType):
            postponed = " ".join(each for each in inspect.get_annotations(function).values() if isinstance(each, str))
            mentioned, found = set(re.findall(r"\w+", postponed)), _LOCAL_NAMES.setdefault(function, {})
            for frame, _ in traceback.walk_stack(inspect.currentframe()):
                if function.__qualname__.startswith(f"{frame.f_code.co_qualname}.<locals>."):
                    for name in mentioned.intersection(frame.f_locals):
                        found.setdefault(name, frame.f_locals[name])


def _innermost(function: Any) -> Any:
    return inspect.unwrap(function.func if isinstance(function, partial) else function)


def describe(function: Any, name: str | None = None) -> Function:
    if isinstance(function, Function):
        return function
    if hasattr(type(function), "tool_call_schema"):
        from firmloop.tools.langchain import describe_tool

        return describe_tool(function, name)
    if not callable(function):
        raise DomainError(f"{name or 'A tool'} must be a function, not {function!r:.80}.")
    inner = _innermost(function)
    body = inner if inspect.isroutine(inner) or inspect.isclass(inner) else type(inner).__call__
    name = name or getattr(inner, "__name__", type(inner).__name__)
    if inspect.isgeneratorfunction(body) or inspect.isasyncgenfunction(body):
        raise DomainError(f"{name} must return its value, not yield it.")
    signature = inspect.signature(function)
    kinds = {each.kind for each in signature.parameters.values()}
    if inspect.Parameter.POSITIONAL_ONLY in kinds:
        raise DomainError(f"{name} has positional-only parameters, but inputs are passed by name.")
    named = [each for each in signature.parameters.values() if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    return Function(
        name=name,
        call=function,
        parameters={each.name: Parameter(each.annotation, each.default) for each in named},
        returns=signature.return_annotation,
        description=inspect.getdoc(inner) or "",
        is_async=inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(body),
        takes_any_name=inspect.Parameter.VAR_KEYWORD in kinds,
        namespace=_namespace(body),
    )


def _namespace(function: Any) -> dict[str, Any] | None:
    local_names = _LOCAL_NAMES.get(function) if isinstance(function, FunctionType) else None
    return function.__globals__ | local_names if local_names else getattr(function, "__globals__", None)


def schema_of(annotation: Any, owner: str) -> Schema:
    if isinstance(annotation, dict):
        raise DomainError(f"{owner} needs a type, such as a Pydantic model. Check a JSON Schema in a validator.")
    try:
        return _cached_schema(annotation) if isinstance(annotation, type) else TypeAdapter(annotation)
    except PydanticUserError as error:
        raise DomainError(f"{owner}: {annotation!r} is not a type that Pydantic handles ({error.code}).") from None


@lru_cache(maxsize=1024)
def _cached_schema(annotation: type) -> Schema:
    return TypeAdapter(annotation)


def _members(annotation: Any) -> tuple[Any, ...]:
    return typing.get_args(annotation) if typing.get_origin(annotation) in (typing.Union, UnionType) else (annotation,)


def allows_none(annotation: Any) -> bool:
    return NoneType in _members(annotation)


def may_be_pending(function: Function) -> bool:
    return Pending in _members(function.resolve(function.returns))


def without_none(annotation: Any) -> Any:
    return without(NoneType, annotation)


def without(member: type, annotation: Any) -> Any:
    others = [each for each in _members(annotation) if each is not member]
    return reduce(or_, others) if others else ABSENT
