"""Assembling a function's inputs from stored Results and from what the Loop supplies."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from firmloop.cases.errors import DomainError, FirmloopError
from firmloop.cases.state.requests import AsOf
from firmloop.cases.time import moment
from firmloop.cases.values import Schema, decode, storable
from firmloop.policy.context import CaseContext
from firmloop.policy.plan import Reads
from firmloop.tools.domain import suggestion
from firmloop.tools.errors import USER_ERRORS, error_text
from firmloop.tools.functions import schema_of
from firmloop.tools.history import conversation, new_outcomes, outcomes, without_reproposed
from firmloop.tools.signatures import ABSENT, Function

FOR_ANYTHING = frozenset({"case_id", "requester", "now", "conversation", "outcomes"})
FOR_JUDGEMENTS = frozenset({"model", "intent", "problems", "revision", "new_outcomes"})
FOR_EFFECTS = frozenset({"key", "transaction"})
SUPPLIED = FOR_ANYTHING | FOR_JUDGEMENTS | FOR_EFFECTS
OPEN_OUTCOMES = "~open_outcomes"
"""Supplied to a reply: the effects that are under way, which end its lists of outcomes."""


_RECORDED: dict[str, Callable[[CaseContext, AsOf | None], Any]] = {
    "case_id": lambda context, frozen: context.case.id,
    "requester": lambda context, frozen: context.case.workflow.requester,
    "now": lambda context, frozen: moment(frozen.now if frozen else context.now),
    "conversation": lambda context, frozen: conversation(context, frozen.messages if frozen else None),
    "outcomes": lambda context, frozen: outcomes(context, frozen.outcomes if frozen else None),
    "new_outcomes": lambda context, frozen: new_outcomes(context),
}


def reads_of(function: Function, results: Collection[str], supplied: Collection[str]) -> Reads:
    """Sort a function's parameters, refusing one that names nothing."""
    needs, optional = list[str](), list[str]()
    for name, parameter in function.parameters.items():
        if name in results:
            (needs if parameter.default is ABSENT else optional).append(name)
        elif name in SUPPLIED and name not in supplied:
            raise DomainError(f"{function.name} may not take {name}. It may take {', '.join(sorted(supplied))}.")
        elif name not in SUPPLIED and (parameter.default is ABSENT or parameter.default is None):
            hint = suggestion(name, [*results, *sorted(supplied)])
            raise DomainError(f"{function.name} takes {name}, which no tool produces.{hint}")
    return Reads(tuple(needs), tuple(optional), frozenset(function.parameters.keys() & supplied))


class Inputs:
    """How one function gets its inputs. Each call reads them afresh, so no tool can change what another sees."""

    def __init__(self, function: Function, schemas: Mapping[str, Schema], supplied: Collection[str]) -> None:
        self.function, self.reads = function, reads_of(function, schemas.keys(), supplied)
        self.schemas: dict[str, Schema] = {}
        for name in self.reads.results:
            annotation = function.resolve(function.parameters[name].annotation)
            self.schemas[name] = schemas[name] if annotation is ABSENT else schema_of(annotation, function.name)

    def assemble(
        self, context: CaseContext, given: Collection[str], supplied: Mapping[str, Any], frozen: AsOf | None = None
    ) -> dict[str, Any]:
        values = {}
        for name, schema in self.schemas.items():
            if name in given and (version := context.case.version(name)) is not None:
                body = context.read(version.value)
                if body != b"null" or name in self.reads.needs:
                    values[name] = read_back(self.function, name, body, schema)
        for name in self.reads.supplied:
            if name in _RECORDED:
                values[name] = _RECORDED[name](context, frozen)
                if name in ("outcomes", "new_outcomes") and OPEN_OUTCOMES in supplied:
                    told = values[name] + supplied[OPEN_OUTCOMES]
                    values[name] = told if name == "outcomes" else without_reproposed(told)
            elif supplied.get(name) is not None or self.function.parameters[name].default is ABSENT:
                values[name] = supplied.get(name)
        return values

    def evaluate(
        self, context: CaseContext, given: Collection[str], frozen: AsOf | None = None, **supplied: Any
    ) -> Any:
        """Call a pure rule. One that raises blocks the case: it is never taken for a yes or a no."""
        values = self.assemble(context, given, supplied, frozen)
        try:
            value = self.function.call(**values)
        except USER_ERRORS as error:
            raise DomainError(storable(f"{self.function.name} raised {error_text(error)}")) from error
        if inspect.iscoroutine(value):
            value.close()
            raise DomainError(f"{self.function.name} must be a pure function, so it cannot be async.")
        return value


def read_back(function: Function, name: str, body: bytes, schema: Schema) -> Any:
    try:
        return decode(name, body, schema)
    except FirmloopError as error:
        raise DomainError(f"The stored {name} does not fit what {function.name} takes: {error}") from None
