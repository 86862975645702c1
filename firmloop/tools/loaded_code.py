"""Describing loaded functions, with the helpers and constants that they use.

The description must be equal in every process that runs the same code. So it leaves out whatever may be a program's
state, even at the price of missing a constant.
"""

import dataclasses
import inspect
import os
import re
import sys
import sysconfig
import typing
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property, partial
from types import FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from pydantic import BaseModel

from firmloop.cases.budgets import Budget, Retry, SharedBudget
from firmloop.cases.request_types import Approval, Escalation
from firmloop.tools import bytecode, syntax

_TERMS = (Approval, Escalation, Budget, SharedBudget, Retry)
_NUMBERS = (int, float, Decimal, Fraction, timedelta, time, range)
_CONTAINERS = (dict, list, set, MappingProxyType)
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_FIRST_SEEN: dict[int, tuple[Any, Any]] = {}
"""Each container and a copy of it, so that a change by code that was not looked at cannot move a digest."""


def describe(values: Iterable[Any], types: Iterable[Any] = (), *, with_text: bool = True) -> Any:
    """Describe functions or plain values, as JSON.

    Args:
        types: The types of the functions' inputs, whose methods they may call.
        with_text: Whether variables that hold a string count.
    """
    values, types = list(values), list(types)
    # The first pass finds the code, and with it the names that the program changes as it runs.
    first = _Describer(values, with_text, frozenset())
    first.describe(types)
    return _Describer(values, with_text, first.changed_names()).describe(types)


def last_written(values: Iterable[Any]) -> float:
    """Return when the newest of the files behind these functions was written, or 0."""
    describer, times = _Describer(list(values), True, frozenset()), [0.0]
    describer.describe([])
    for namespace in describer.namespaces.values():
        with suppress(OSError):
            times.append(os.path.getmtime(namespace.get("__file__") or ""))
    return max(times)


class _Describer:
    def __init__(self, values: list[Any], with_text: bool, state: frozenset[str]) -> None:
        self._values, self._with_text, self._state = values, with_text, state
        functions = (each for value in values for each in _functions_in(value))
        self._packages = {_package(each.__globals__) for each in functions if not hasattr(each, "__wrapped__")}
        self._seen: dict[int, tuple[int, Any]] = {}
        self.namespaces: dict[int, Mapping[str, Any]] = {}
        self._attributes = {"__call__"}
        self._objects: list[tuple[Any, bool]] = []
        """Classes and instances, of which only the attributes that some function reads are described."""

    def describe(self, types: list[Any]) -> Any:
        values = [self._value(each) for each in self._values]
        self._value(tuple(self._classes_in(types, set())))
        members: dict[tuple[int, str], Any] = {}
        while due := [
            (index, name)
            for index in range(len(self._objects))
            for name in sorted(self._attributes)
            if (index, name) not in members
        ]:
            members |= {(index, name): self._member(*self._objects[index], name) for index, name in due}
        return [values, [[*place, member] for place, member in members.items() if member is not None]]

    def changed_names(self) -> frozenset[str]:
        found = [each for _, each in self._seen.values() if isinstance(each, FunctionType)]
        for value in [value for namespace in self.namespaces.values() for value in list(namespace.values())]:
            is_own_class = issubclass(type(value), type) and self._is_own_class(value)
            for member in list(vars(value).values()) if is_own_class else [value]:
                found += _functions_in(member)
        own = (each.__code__ for each in found if self._is_own(each.__globals__))
        return frozenset().union(*map(bytecode.changed_names, own))

    def _is_own(self, namespace: Mapping[str, Any]) -> bool:
        """Whether a module is the user's: in the package of a described function, or not installed."""
        package, file = _package(namespace), namespace.get("__file__")
        if package in self._packages:
            return True
        if not file:
            return package not in sys.stdlib_module_names
        is_installed = re.search(r"[/\\](site|dist)-packages[/\\]", file) or file.startswith(_STANDARD_LIBRARY)
        return not is_installed and not package.startswith("firmloop.") and package != "firmloop"

    def _is_own_class(self, cls: type) -> bool:
        module = sys.modules.get(cls.__module__)
        return module is None or self._is_own(vars(module))

    def _classes_in(self, annotations: Iterable[Any], seen: set[type]) -> Iterator[type]:
        for each in annotations:
            yield from self._classes_in(typing.get_args(each), seen)
            if isinstance(each, type) and each not in seen and self._is_own_class(each):
                seen.add(each)
                yield each
                if issubclass(each, BaseModel):
                    yield from self._classes_in([field.annotation for field in each.model_fields.values()], seen)
                elif dataclasses.is_dataclass(each):
                    yield from self._classes_in([field.type for field in dataclasses.fields(each)], seen)

    def _value(self, value: Any, *, is_constant: bool = False) -> Any:
        """`is_constant` says that the value is held by a name in upper case, so that a dict, list or set counts."""
        kind = type(value)  # Not `isinstance`, which a lazy proxy answers by running code.
        if issubclass(kind, str) and not issubclass(kind, Enum) and not self._with_text:
            return None
        if (plain := _plain(value)) is not None:
            return plain
        if kind in _CONTAINERS and not is_constant:
            return None
        if issubclass(kind, _TERMS):
            return [self._value(getattr(value, each.name), is_constant=True) for each in dataclasses.fields(value)]
        if issubclass(kind, tuple):
            return self._items(value, is_constant)
        if issubclass(kind, partial):
            keywords = sorted(value.keywords.items())
            return self._items([value.func, *value.args, *(item for _, item in keywords)], False)
        if kind is MethodType:
            return self._items([value.__func__, value.__self__], False)
        if id(value) in self._seen:
            return self._seen[id(value)][0]
        self._seen[id(value)] = len(self._seen), value
        if kind in _CONTAINERS:
            return self._container(value)
        if kind is FunctionType:
            return self._function(value)
        if self._is_own_class(value if issubclass(kind, type) else kind):
            self._objects.append((value, is_constant))
            return None
        return self._items(_wrapped(value), False) or None

    def _items(self, values: Iterable[Any], is_constant: bool) -> list[Any]:
        return [self._value(each, is_constant=is_constant) for each in values]

    def _container(self, container: Any) -> Any:
        _, content = _FIRST_SEEN.setdefault(id(container), (container, container.copy()))
        if isinstance(content, set):
            return _plain(frozenset(content))
        if isinstance(content, list):
            return _plain(tuple(content)) or self._items(content, True)
        keys = sorted((key for key in content if _plain(key)), key=_plain)  # type: ignore[arg-type]
        return [[_plain(key), self._value(content[key], is_constant=True)] for key in keys]

    def _function(self, function: FunctionType) -> Any:
        code, enclosed = function.__code__, _enclosed(function)
        if not self._is_own(function.__globals__):  # A library's decorator may hold the user's function.
            inner = [each for each in enclosed.values() if type(each) is FunctionType]
            return [code.co_qualname, self._items([*_wrapped(function), *inner], False)]
        self.namespaces[id(function.__globals__)] = function.__globals__
        self._attributes |= bytecode.attributes(code)
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        used = {".".join(names): self._variable(function, enclosed, *names) for names in bytecode.dotted_names(code)}
        # Which of its own variables a function encloses depends on the version of Python, and those have no value.
        used = {name: value for name, value in used.items() if value is not None}
        return [syntax.of(code) or bytecode.listing(code), self._items(defaults, False), used]

    def _variable(self, function: FunctionType, enclosed: dict[str, Any], name: str, *rest: str) -> Any:
        is_enclosed = name in enclosed
        value = enclosed[name] if is_enclosed else function.__globals__.get(name)
        while type(value) is ModuleType and rest and self._is_own(vars(value)):
            self.namespaces[id(vars(value))] = vars(value)
            name, rest, is_enclosed = rest[0], rest[1:], False
            value = vars(value).get(name)
        if is_enclosed:
            return self._value(value)
        is_data = _plain(value) is not None or type(value) is tuple
        if name in self._state or (is_data and not name.isupper()):
            return None
        return self._value(value, is_constant=name.isupper())

    def _member(self, holder: Any, is_constant: bool, name: str) -> Any:
        cls = holder if issubclass(type(holder), type) else type(holder)
        is_constant = is_constant or name.isupper()
        if name in _field_names(cls):  # Its default may be the time or a new id, so only an instance's value counts.
            is_frozen = issubclass(cls, BaseModel) or cls.__dataclass_params__.frozen
            if holder is cls or not is_frozen or name in self._state:
                return None
            return self._value(getattr(holder, name, None), is_constant=is_constant)
        if issubclass(cls, Enum) and name in cls.__members__:
            return _plain(cls[name])
        found = [vars(base)[name] for base in cls.__mro__ if name in vars(base) and self._is_own_class(base)]
        if name in self._state:
            found = [each for each in found if type(each) is FunctionType or _wrapped(each)]
        return self._items(found, name.isupper()) or None


def _plain(value: Any) -> str | None:
    """Describe a value that cannot change and holds no code. Dates are left out, since one may be today's."""
    kind = type(value)
    if issubclass(kind, Enum):
        return f"{value.name}={_plain(value.value)}"
    if issubclass(kind, (*_NUMBERS, str)):
        try:
            return repr(value)
        except ValueError:  # Python does not write thousands of decimal digits.
            return hex(value) if isinstance(value, int) else None
    if kind is re.Pattern:
        return repr((value.pattern, value.flags))
    if kind is frozenset or (kind is tuple and all(type(each) is str for each in value)):
        return repr(sorted(_plain(each) or "" for each in value))  # Strings may be in the order of a set.
    if kind is tuple and all(parts := [_plain(each) for each in value]):
        return repr(parts)
    return None


def _field_names(cls: type) -> Iterable[str]:
    return cls.model_fields if issubclass(cls, BaseModel) else getattr(cls, "__dataclass_fields__", ())


def _package(namespace: Mapping[str, Any]) -> str:
    """Name a module's top package. Each module of Firmloop's counts as one, so that the engine is not described."""
    name = str(namespace.get("__name__"))
    return name if name.startswith("firmloop.") else name.partition(".")[0]


def _enclosed(function: FunctionType) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The variable has no value yet.
            found[name] = cell.cell_contents
    return found


def _wrapped(value: Any) -> list[Any]:
    """List the functions within a method, a property, a decorator's result or a LangChain tool."""
    if issubclass(type(value), property):
        return [value.fget]
    if type(value) in (MethodType, staticmethod, classmethod):
        return [value.__func__]
    if type(value) in (partial, cached_property):
        return [value.func]
    inner = (inspect.getattr_static(value, name, None) for name in ("__wrapped__", "func", "coroutine"))
    return [each for each in inner if type(each) is FunctionType]


def _functions_in(value: Any) -> Iterator[FunctionType]:
    if type(value) is FunctionType:
        yield value
    for inner in _wrapped(value):
        yield from _functions_in(inner)
