"""What a loaded function's instructions say."""

import dis
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from types import CodeType, FunctionType
from typing import Any

_WITHOUT_MEANING = ("NOP", "RESUME", "EXTENDED_ARG", "NOT_TAKEN")
_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")
_VARIABLE = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")
_ASSIGNING = ("STORE_GLOBAL", "STORE_ATTR", "DELETE_GLOBAL", "DELETE_ATTR")
_ASSIGNING_AN_ITEM = ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR")
_CHANGING_METHODS = frozenset(
    {"add", "append", "clear", "discard", "extend", "insert", "pop", "popitem", "remove", "reverse", "setdefault"}
    | {"sort", "update", "difference_update", "intersection_update", "symmetric_difference_update"}
)


@lru_cache(maxsize=64)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname not in _WITHOUT_MEANING]


def with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_inner(constant)


@lru_cache(maxsize=4096)
def listing(code: CodeType) -> str:
    """List the instructions, without what comments, layout or the hash seed can change."""
    instructions = _instructions(code)

    def operand(each: dis.Instruction) -> str:
        if each.opcode in dis.hasjrel:
            return str(sum(other.offset < each.argval for other in instructions))
        if each.opcode in dis.hasconst:
            return _constant(code.co_consts[each.arg or 0])
        return each.argrepr or str(each.arg)

    return " ".join(f"{each.opname}({operand(each)})" for each in instructions)


def _constant(value: Any) -> str:
    if isinstance(value, CodeType):
        return listing(value)
    if isinstance(value, frozenset):
        return repr(sorted(map(_constant, value)))
    return repr(list(map(_constant, value)) if isinstance(value, tuple) else value)


@lru_cache(maxsize=4096)
def attributes(code: CodeType) -> frozenset[str]:
    """Name the attributes that it reads, of whatever object."""
    return frozenset(
        each.argval for part in with_inner(code) for each in _instructions(part) if each.opname in _ATTRIBUTE
    )


@lru_cache(maxsize=4096)
def dotted_names(code: CodeType) -> list[tuple[str, ...]]:
    """List the global and enclosed variables that it reads, each with its attributes, as in `config.MAX`."""
    found = set()
    for instructions in map(_instructions, with_inner(code)):
        for index, each in enumerate(instructions):
            if each.opname in _VARIABLE:
                rest = takewhile(lambda later: later.opname in _ATTRIBUTE, instructions[index + 1 :])
                found.add((each.argval, *(later.argval for later in rest)))
    return sorted(found)


@lru_cache(maxsize=4096)
def changed_names(code: CodeType) -> frozenset[str]:
    """Name the globals and attributes that it assigns or changes in place, as in `SEEN[key] = 1` or `LOG.append(1)`."""
    found = set()
    for part in filter(_may_change_something, with_inner(code)):
        # The parts of `a.b[c].pop` all start where `a` does.
        read, changed_at = defaultdict(set), []
        for each in _instructions(part):
            start = each.positions and (each.positions.lineno, each.positions.col_offset)
            if each.opname in _ASSIGNING:
                found.add(each.argval)
            elif each.opname in _ASSIGNING_AN_ITEM or (each.opname in _ATTRIBUTE and each.argval in _CHANGING_METHODS):
                changed_at.append(start)
            elif each.opname in _VARIABLE + _ATTRIBUTE:
                read[start].add(each.argval)
        found.update(*(read[start] for start in changed_at))
    return frozenset(found)


def _may_change_something(code: CodeType) -> bool:
    """Rule most functions out without listing their instructions: this is asked of all in a domain's modules."""
    operations = {dis.opname[each] for each in set(code.co_code[::2])}
    return bool(operations & {*_ASSIGNING, *_ASSIGNING_AN_ITEM} or _CHANGING_METHODS.intersection(code.co_names))


def copied_path(function: Any, parameter: str) -> tuple[str | int, ...] | None:
    """Return `("a", "b")` for a function whose whole body is `return parameter.a["b"]`, and None for any other."""
    if not isinstance(function, FunctionType):
        return None
    ignored = ("RETURN_GENERATOR", "POP_TOP", "BINARY_SUBSCR")
    body = takewhile(lambda each: each.opname != "RETURN_VALUE", _instructions(function.__code__))
    steps = [each for each in body if each.opname not in ignored and (each.opname, each.argrepr) != ("BINARY_OP", "[]")]
    if not steps or not steps[0].opname.startswith("LOAD_FAST") or steps[0].argval != parameter:
        return None
    is_path = all(
        each.opname in ("LOAD_ATTR", "LOAD_CONST", "LOAD_SMALL_INT") and isinstance(each.argval, str | int)
        for each in steps[1:]
    )
    return tuple(each.argval for each in steps[1:]) if is_path else None
