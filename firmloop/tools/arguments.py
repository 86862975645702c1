"""A tool's final arguments: made from Results or by `arguments=`, with defaults filled in."""

import json
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from firmloop.cases.errors import DomainError, InvalidAnswer, LimitExceeded
from firmloop.cases.exact_calls import EXACT_CALL, sent_arguments
from firmloop.cases.state.requests import AsOf
from firmloop.cases.values import ANY, Schema, as_json, encode
from firmloop.cases.views import Message, Outcome
from firmloop.policy.context import CaseContext
from firmloop.policy.plan import Reads
from firmloop.tools.functions import schema_of
from firmloop.tools.inputs import FOR_EFFECTS, Inputs, read_back
from firmloop.tools.signatures import ABSENT, Function

KEY_GOES_HERE = "<idempotency key>"
"""Stands for the key in what `arguments=` returns, since the key is made from the arguments."""
_TYPES: dict[str, Any] = {"now": datetime, "conversation": list[Message], "outcomes": list[Outcome]}


class Arguments:
    def __init__(
        self, function: Function, maker: Function | None, schemas: Mapping[str, Schema], supplied: Collection[str]
    ) -> None:
        self.function, self._made = function, maker is not None
        self._inputs = Inputs(maker or function, schemas, supplied)
        self._passed_on = function.parameters.keys() & supplied & {"model", *FOR_EFFECTS}
        self._schemas = {} if maker else dict(self._inputs.schemas)
        self.reads = self._inputs.reads | Reads(supplied=frozenset(self._passed_on))

    def needs_model(self) -> bool:
        takers = (each.parameters.get("model") for each in (self.function, self._inputs.function))
        return "model" in self.reads.supplied and any(each and each.default is ABSENT for each in takers)

    def values(
        self, context: CaseContext, given: Collection[str], supplied: Mapping[str, Any], frozen: AsOf | None = None
    ) -> dict[str, Any]:
        if not self._made:
            return self._inputs.assemble(context, given, supplied, frozen)
        function, made = self.function, self._inputs.evaluate(context, given, frozen, **supplied)
        if not isinstance(made, Mapping):
            raise DomainError(f"The arguments= of {function.name} must return a dict, not {type(made).__name__}.")
        values = {**{name: supplied.get(name) for name in self._passed_on}, **made}
        for name in () if function.takes_any_name else values.keys() - function.parameters:
            raise DomainError(f"The arguments= of {function.name} gave {name}, which it does not take.")
        for name, parameter in function.parameters.items():
            if name not in values and parameter.default is ABSENT:
                raise DomainError(f"The arguments= of {function.name} did not give {name}.")
        return values

    def written(self, context: CaseContext, given: Collection[str], frozen: AsOf) -> dict[str, bytes]:
        """An effect's arguments as they are shown, approved and stored."""
        try:
            return self._written(context, self.values(context, given, {"key": KEY_GOES_HERE}, frozen))
        except (InvalidAnswer, LimitExceeded) as error:
            raise DomainError(f"The arguments of {self.function.name} are not usable: {error}") from None

    def _written(self, context: CaseContext, values: dict[str, Any]) -> dict[str, bytes]:
        if self.function.stored_arguments is not None:
            stored = self.function.stored_arguments(values)
            if "key" in self._passed_on and stored.get("key") == KEY_GOES_HERE:
                del stored["key"]
            return _written_as_json(context, stored)
        if EXACT_CALL in values:  # Approvers would not be shown it.
            raise InvalidAnswer(f"no argument may be named {EXACT_CALL}.")
        defaults = {name: each.default for name, each in self.function.parameters.items() if each.default is not ABSENT}
        bodies = {}
        for name, value in (defaults | values).items():
            if name in self._passed_on and value in (None, KEY_GOES_HERE, defaults.get(name)):
                continue
            schema = ANY if value is None and defaults.get(name, ABSENT) is None else self._schema(name)
            version = context.case.version(name) if not self._made and name in values else None
            read_from = context.read(version.value) if version else None
            bodies[name] = encode(name, value, schema, context.limits.result_bytes, context.limits.depth, read_from)
        return bodies

    def stored(self, bodies: Mapping[str, bytes], key: str) -> dict[str, Any]:
        """What the effect receives: its stored arguments, read back."""
        values = {name: self._read_back(name, body) for name, body in bodies.items()}
        if self.function.stored_arguments is not None:
            sent = sent_arguments({name: as_json(body) for name, body in bodies.items()})
            values[EXACT_CALL] = {"json": json.dumps(self._with_key(sent, key))}
        return self._with_key(values, key)

    def _read_back(self, name: str, body: bytes) -> Any:
        try:
            return None if body == b"null" else read_back(self.function, name, body, self._schema(name))
        except DomainError:
            if self.function.stored_arguments is None:
                raise
            return as_json(body)  # Only `reconcile` reads it: the tool validates its own call.

    def _with_key(self, values: dict[str, Any], key: str) -> dict[str, Any]:
        if "key" in self._passed_on and values.get("key", KEY_GOES_HERE) == KEY_GOES_HERE:
            values = {**values, "key": key}
        if not (self._made and "key" in self._inputs.reads.supplied):
            return values
        return {name: key if value == KEY_GOES_HERE else value for name, value in values.items()}

    def _schema(self, name: str) -> Schema:
        if name not in self._schemas:
            parameter = self.function.parameters.get(name)
            annotation = self.function.resolve(parameter.annotation) if parameter else ABSENT
            if annotation is ABSENT:
                plain = parameter is None or self._made or parameter.default in (ABSENT, None)
                annotation = _TYPES.get(name, Any) if plain or parameter is None else type(parameter.default)
            self._schemas[name] = schema_of(annotation, self.function.name)
        return self._schemas[name]


def _written_as_json(context: CaseContext, values: dict[str, Any]) -> dict[str, bytes]:
    limits, workflow = context.limits, context.case.workflow
    bodies = {name: encode(name, value, ANY, limits.result_bytes, limits.depth) for name, value in values.items()}
    shown = {name: body for name, body in bodies.items() if name != EXACT_CALL}
    # Store format 1 kept only what was shown. An approval of that still holds, and the tool gets what was shown.
    asked = workflow.consent or workflow.request
    if (
        asked
        and asked.snapshot
        and shown == {name: context.read(ref) for name, ref in asked.snapshot.arguments.items()}
    ):
        return shown
    return bodies
