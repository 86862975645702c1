"""What all events share, and how their fields are split into the data and the content that the ledger stores."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self, TypeVar, dataclass_transform, get_args, get_origin

from firmloop.cases.decided import Decided
from firmloop.cases.events.kinds import Kind
from firmloop.cases.hashing import Ref
from firmloop.cases.serialization import as_data, from_data, stored_name
from firmloop.cases.time import Instant

Content = Annotated[Ref, "content"]
"""A field that refers to a payload. The payload is stored with the event, and erasing the case deletes it.

All other fields are data, which stays in the audit chain for good: names and numbers only.
"""

EVENT_CLASSES: dict[str, type["CaseEvent"]] = {}
"""Each kind's class, which registers itself."""


_Class = TypeVar("_Class")


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(dataclasses.field,))
def event_class(cls: type[_Class]) -> type[_Class]:
    """Make a frozen dataclass that inherits its comparison, hash and repr from `CaseEvent`.

    Generating those for each of ninety classes would slow the start of every command.
    """
    return dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)


@event_class
class CaseEvent:
    """One thing that happened to a case. A field that has its default value is not stored."""

    kind: ClassVar[Kind]

    seq: int = 0
    """Its place in the case, from 1. Zero until it is recorded."""
    at: Instant = 0
    """When it was recorded."""
    actor: str | None = None
    """Who caused it. None for the Loop itself."""
    decision: int = 0
    """The `seq` of the first event of its Decision. Left at zero, it joins the Decision that is under way."""
    decided: Decided | None = None
    """The Decision, on its first event."""
    call: int | None = None
    """The `seq` of the event that took the lease that this one ends."""
    call_id: str | None = None
    """The server's id for the delivery that brought the command, so that a second delivery does nothing."""
    tokens: int = 0
    """What models used in the call that it reports."""
    model: str | None = None
    """The model that got the `prompts`."""
    prompts: Content | None = None
    """What was sent to models in the call that it reports."""
    content_bytes: int = 0
    """The size of its payloads, if they are large."""

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            EVENT_CLASSES[cls.kind] = cls

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((type(self), self.seq, self.at))

    def __repr__(self) -> str:
        shown = (f"{each.name}={getattr(self, each.name)!r}" for each in dataclasses.fields(self))
        return f"{type(self).__name__}({', '.join(shown)})"

    @property
    def is_passive(self) -> bool:
        """Whether it leaves the case's status alone. Any other event sets the case running."""
        return False

    def placed(self, seq: int, at: Instant, decision: int, decided: Decided | None = None, size: int = 0) -> Self:
        """Return a copy with the fields that recording fills in."""
        # `dataclasses.replace` takes ten times as long, and every event passes through here.
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), seq=seq, at=at, decision=decision, decided=decided, content_bytes=size)
        return copy

    def stored_data(self) -> dict[str, Any]:
        values = vars(self)
        data = {
            stored: as_data(value) if is_record else value
            for name, stored, default, is_record in _layout(type(self)).data
            if (value := values[name]) is not default and value != default
        }
        if self.prompts:
            data["model"] = self.model  # Even a model without a name has the field.
        if self.decided:
            data["decided"] = _decided_data(self.decided)
        return data

    def stored_content(self) -> dict[str, Ref]:
        """Return its references to payloads. Those in a dict get names such as `arguments.amount`."""
        values, layout = vars(self), _layout(type(self))
        content = {name: ref for name in layout.content if (ref := values[name])}
        for group in layout.content_groups:
            content.update({f"{group}.{name}": ref for name, ref in values[group].items()})
        return content

    @classmethod
    def from_stored_fields(cls, fields: dict[str, Any]) -> Self:
        return from_data(cls, fields)


@event_class
class ToolEvent(CaseEvent):
    """An event that is always about one tool."""

    tool: str
    """The tool's name, or `chooser`."""


@event_class
class PassiveEvent(CaseEvent):
    """An event after which a waiting, blocked or ended case is still so."""

    @property
    def is_passive(self) -> bool:
        return True


@event_class
class KeyedCommand(CaseEvent):
    """The event of a command that its caller can make safe to repeat."""

    key: Ref | None = None
    """Stands for the actor and their idempotency key. No payload is stored for it."""


AnyEvent = TypeVar("AnyEvent", bound=CaseEvent)
AnyCommand = TypeVar("AnyCommand", bound=KeyedCommand)


@dataclass(frozen=True, slots=True)
class _Layout:
    data: list[tuple[str, str, Any, bool]]
    """Each field's name, stored name and default, and whether it must be converted to plain JSON."""
    content: list[str]
    content_groups: list[str]


_COLUMNS = ("seq", "at", "actor", "decision")
_LAYOUTS: dict[type[CaseEvent], _Layout] = {}


def _layout(form: type[CaseEvent]) -> _Layout:
    return _LAYOUTS.get(form) or _LAYOUTS.setdefault(form, _read_layout(form))


def _read_layout(form: type[CaseEvent]) -> _Layout:
    layout = _Layout([], [], [])
    for field in dataclasses.fields(form):
        types = list(_types_in(field.type))
        if Content in types:
            (layout.content_groups if get_origin(field.type) is dict else layout.content).append(field.name)
        elif field.name not in (*_COLUMNS, "decided"):
            default = field.default_factory() if callable(field.default_factory) else field.default
            is_record = any(dataclasses.is_dataclass(each) or each is Decimal for each in types)
            layout.data.append((field.name, stored_name(field), default, is_record))
    return layout


@lru_cache(maxsize=1024)
def _decided_data(decided: Decided) -> Any:
    return as_data(decided)  # Cached, since a domain makes the same few Decisions over and over.


def _types_in(annotation: Any) -> Iterator[Any]:
    yield annotation
    for part in get_args(annotation):
        yield from _types_in(part)
