"""A tool's final arguments: made from Results or by `arguments=`, with defaults filled in."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

from firmloop.cases.errors import DomainError, InvalidAnswer, LimitExceeded
from firmloop.cases.sessions import Frozen
from firmloop.cases.values import ANY, Schema, encode
from firmloop.cases.views import Message, Outcome
from firmloop.policy.context import CaseContext
from firmloop.policy.plan import Reads
from firmloop.tools.functions import ABSENT, Function, schema_of
from firmloop.tools.inputs import FOR_EFFECTS, Inputs, read_back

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
        self, context: CaseContext, given: Collection[str], supplied: Mapping[str, Any], frozen: Frozen | None = None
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

    def written(self, context: CaseContext, given: Collection[str], frozen: Frozen) -> dict[str, bytes]:
        """An effect's arguments as they are shown, approved and stored."""
        try:
            return self._written(context, self.values(context, given, {"key": KEY_GOES_HERE}, frozen))
        except (InvalidAnswer, LimitExceeded) as error:
            raise DomainError(f"The arguments of {self.function.name} are not usable: {error}") from None

    def _written(self, context: CaseContext, values: dict[str, Any]) -> dict[str, bytes]:
        if self.function.settle is not None:
            values = self.function.settle(values)
        defaults = {name: each.default for name, each in self.function.parameters.items() if each.default is not ABSENT}
        bodies, as_read = {}, not self._made and self.function.settle is None
        for name, value in (defaults | values).items():
            if name in self._passed_on and value in (None, KEY_GOES_HERE, defaults.get(name)):
                continue
            schema = ANY if value is None and defaults.get(name, ABSENT) is None else self._schema(name)
            version = context.case.version(name) if as_read and name in values else None
            read_from = context.read(version.value) if version else None
            bodies[name] = encode(name, value, schema, context.limits.result_bytes, context.limits.depth, read_from)
        return bodies

    def stored(self, bodies: Mapping[str, bytes], key: str) -> dict[str, Any]:
        """What the effect receives: its stored arguments, read back."""
        values: dict[str, Any] = {"key": key} if "key" in self._passed_on else {}
        for name, body in bodies.items():
            values[name] = None if body == b"null" else read_back(self.function, name, body, self._schema(name))
            if self._made and "key" in self._inputs.reads.supplied and values[name] == KEY_GOES_HERE:
                values[name] = key
        return values

    def _schema(self, name: str) -> Schema:
        if name not in self._schemas:
            parameter = self.function.parameters.get(name)
            annotation = self.function.resolve(parameter.annotation) if parameter else ABSENT
            if annotation is ABSENT:
                plain = parameter is None or self._made or parameter.default in (ABSENT, None)
                annotation = _TYPES.get(name, Any) if plain or parameter is None else type(parameter.default)
            self._schemas[name] = schema_of(annotation, self.function.name)
        return self._schemas[name]
