"""Putting what a schema or a validator found wrong beside the field of a form that it is about."""

import re
from itertools import groupby

from firmloop.cases.errors import Problem, SchemaFault
from firmloop.cases.json_schema import choices, properties
from firmloop.presentation.formatting import readable_path
from firmloop.server.inbox.controls import Field


def mark_problems(root: Field, problems: list[Problem]) -> None:
    fields = dict(root.walk())
    for problem in problems:
        path = "." + re.sub(r"\[(\d+)\]", r".\1", problem.path or "").strip(".")
        if found := fields.get(path):
            found.error = found.error or problem.message


def mark_faults(field: Field, faults: list[SchemaFault]) -> None:
    """Mark each fault, whose location starts at `field`. Of a union's faults, only the chosen member's count."""
    if field.kind == "variants" and field.parts:
        chosen = field.parts[field.text]
        mark_faults(chosen, _of_member(chosen, faults) if len(field.choices) > 1 else faults)
        field.error, chosen.error = field.error or chosen.error, None  # The two are drawn as one group.
        return
    parts = dict(enumerate(field.parts.values())) if field.kind == "list" else field.parts
    for step, part in parts.items():
        mark_faults(part, [_inside(fault) for fault in faults if fault.location[:1] == (step,)])
    if own := [fault for fault in faults if not fault.location or fault.location[0] not in parts]:
        field.error = field.error or _words(field, own)


def _inside(fault: SchemaFault) -> SchemaFault:
    return fault._replace(location=fault.location[1:])


def _of_member(member: Field, faults: list[SchemaFault]) -> list[SchemaFault]:
    """Pydantic starts each location with the member's tag, or with a name such as `Card` or `list[Card]`."""
    fixed = [choices(each) for each in properties(member.schema).values() if isinstance(each, dict)]
    names = {member.schema.get("title"), *(value for values in fixed if len(values) == 1 for value in values)}
    by_member = _by_member(faults)
    named = [found for label, found in by_member.items() if names & {label, *re.findall(r"\w+", str(label))}]
    return [fault for fault in faults if not fault.location] + _nearest(named or list(by_member.values()))


def _by_member(faults: list[SchemaFault]) -> dict[str | int, list[SchemaFault]]:
    located = [fault for fault in faults if fault.location]
    return {label: [*map(_inside, found)] for label, found in groupby(located, lambda fault: fault.location[0])}


def _nearest(members: list[list[SchemaFault]]) -> list[SchemaFault]:
    """Choose the member that the value comes closest to: one of its own type, with the fewest faults."""

    def distance(faults: list[SchemaFault]) -> tuple[bool, int]:
        is_other_type = any(not each.location and each.type.endswith(("_type", "_parsing")) for each in faults)
        return is_other_type, len(faults)

    return min(members, key=distance, default=[])


def _words(field: Field, faults: list[SchemaFault]) -> str:
    if field.is_union:
        faults = [fault for fault in faults if not fault.location] or _nearest(list(_by_member(faults).values()))
    return " ".join(dict.fromkeys(map(_sentence, faults[:3])))


def _sentence(fault: SchemaFault) -> str:
    message = re.sub(r"^(Value error|Assertion failed), ", "", fault.message).replace(" after validation", "")
    message = re.sub(r"^(Input|String|List|Value|Decimal input) should", "It should", message).rstrip(".") + "."
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault.location)
    return f"{readable_path(path.lstrip('.'))}: {message}" if path else message
