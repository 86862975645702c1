"""An action as the tools that it stands for: a generator, lookups, validators, a repair and an effect."""

import dataclasses
import inspect
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from pydantic import BaseModel
from typing_extensions import is_typeddict

from firmloop.cases.errors import DomainError
from firmloop.cases.request_types import Approval
from firmloop.policy.plan import ToolKind
from firmloop.tools import drafting
from firmloop.tools.functions import describe, note_local_names
from firmloop.tools.signatures import ABSENT, Function, Parameter

Tool = tuple[ToolKind, str, Any, dict[str, Any]]
"""A tool's kind, Result, function and options."""
DRAFT = "draft"
_RULES = ("approval", "arguments", "cost", "preview", "not_before", "exclusive")
_FROM_LOOP = ("model", "conversation", "outcomes", "intent", "problems", "key", "transaction")


class Action:
    """Its functions name `draft`, the draft's fields and its lookups. The tools name Results that are its own."""

    def __init__(self, name: str, schema: Any, function: Any, options: Mapping[str, Any]) -> None:
        self.name, self._schema, self._function, self._options = name, schema, function, dict(options)
        self.repair_tool = f"repair_{name}"
        self._draft, self._fields = f"{name}_draft", _fields_of(name, schema)
        self._lookups, validators = self._options.pop("lookups", {}), self._options.pop("validate", ())
        if not isinstance(self._lookups, Mapping):
            raise DomainError(f"The lookups= of {name} must map names to functions, not {self._lookups!r:.80}.")
        for taken in self._lookups.keys() & {DRAFT, *self._fields}:
            raise DomainError(f"A lookup of {name} cannot be named {taken}: its draft has that name.")
        self._validators = validators if isinstance(validators, Sequence) else [validators]
        self.fields_read: set[str] = set()
        """The fields of the draft that a function takes by name."""
        note_local_names(function, *self._lookups.values(), *self._validators, *self._options.values())

    def tools(self) -> Iterator[Tool]:
        name, options, run = self.name, dict(self._options), describe(self._function, self.name)
        prompt, attempts = options.pop("prompt", ""), options.pop("attempts", 2)
        if not isinstance(prompt, str) and not callable(prompt):
            raise DomainError(f"The prompt= of {name} must be text or a function, not {prompt!r:.80}.")
        prompter = describe(prompt if callable(prompt) else lambda: prompt, f"The prompt= of {name}")
        if prompter.is_async:
            raise DomainError(f"The prompt= of {name} must be a pure function, so it cannot be async.")
        summary = run.description or _docstring_of(self._schema)
        description = options.pop("description", None) or summary or name
        when, result = options.pop("when", None), options.pop("result", f"{name}_result")
        drafts = {"name": f"draft_{name}", "on_request": True, "when": when, "editors": options.pop("editors", ())}

        options = {"approval": Approval(), "arguments": self._arguments_for(run), **options}
        options |= {rule: self._over_results(options[rule]) for rule in _RULES if callable(options.get(rule))}
        # Nothing is drafted while the effect would lack an input, such as who the customer is.
        own = {self._draft, *map(self._result_of, self._lookups), *_FROM_LOOP}
        needs = {
            each: parameter
            for each, parameter in _parameters(describe(options["arguments"])).items()
            if each not in own and parameter.default is ABSENT
        }
        drafter = self._drafter(prompter, needs)
        drafter.__doc__ = description

        yield "generate", self._draft, drafter, drafts
        for each, lookup in self._lookups.items():
            yield "lookup", self._result_of(each), self._over_results(lookup), {"name": f"look_up_{name}_{each}"}
        for number, validator in enumerate(self._validators, 1):
            tool = f"check_{name}" if number == 1 else f"check_{name}_{number}"
            yield "validate", self._draft, self._over_results(validator), {"name": tool}
        yield "repair", self._draft, self._repairer(prompter), {"name": self.repair_tool, "attempts": attempts}
        yield "effect", result, self._function, {**options, "name": name, "description": summary, "per": self._draft}

    def _result_of(self, lookup: str) -> str:
        return f"{self.name}_{lookup}"

    def _drafter(self, prompter: Function, needs: dict[str, Parameter]) -> Callable[..., Any]:
        def draft(**values: Any) -> Any:
            said = _chat(values), values["outcomes"], values["intent"]
            return drafting.draft(values["model"], self._schema, _call(prompter, values), *said)

        taken = dict.fromkeys(("model", "conversation", "requester", "outcomes", "intent"), Parameter())
        return _with_signature(draft, _parameters(prompter) | needs | taken, self._schema | None)

    def _repairer(self, prompter: Function) -> Callable[..., Any]:
        def repair(**values: Any) -> Any:
            said = _chat(values), values[self._draft], values["problems"]
            return drafting.repair(values["model"], self._schema, _call(prompter, values), *said)

        taken = dict.fromkeys(("model", "conversation", "requester", "problems", self._draft), Parameter())
        return _with_signature(repair, _parameters(prompter) | taken, self._schema)

    def _arguments_for(self, run: Function) -> Callable[..., Any]:
        """Make the `arguments=` that gives the function each input that it names. Other defaults are left alone."""
        known = {DRAFT, *self._fields, *self._lookups}
        taken = {
            name: Parameter()
            for name, parameter in run.parameters.items()
            if name in known or (parameter.default is ABSENT and name not in ("key", "transaction"))
        }
        if run.takes_any_name:
            taken |= dict.fromkeys(self._fields, Parameter())
        return _with_signature(partial(dict), taken, dict[str, Any])

    def _over_results(self, given: Any) -> Callable[..., Any]:
        """Wrap a function so that its parameters name Results."""
        function, draft = describe(given), self._draft
        parameters = _parameters(function)
        fields = [name for name in parameters if name in self._fields and name != DRAFT]
        sources = {
            name: draft if name == DRAFT else self._result_of(name) if name in self._lookups else name
            for name in parameters
            if name not in fields
        }
        self.fields_read.update(fields)

        def inputs(values: dict[str, Any]) -> dict[str, Any]:
            found = {name: values[source] for name, source in sources.items() if source in values}
            return found | {name: _field(values[draft], name) for name in fields}

        def call(**values: Any) -> Any:
            return function.call(**inputs(values))

        async def acall(**values: Any) -> Any:
            return await function.call(**inputs(values))

        taken = {source: parameters[name] for name, source in sources.items()}
        if fields or DRAFT in parameters:
            taken[draft] = Parameter(self._schema)
        wrapper = _with_signature(acall if function.is_async else call, taken, function.resolve(function.returns))
        wrapper.__wrapped__ = function.call  # type: ignore[attr-defined]  # So that a change to it is seen in a deploy.
        return wrapper


def _fields_of(action: str, schema: Any) -> list[str]:
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        return list(schema.model_fields)
    if isinstance(schema, type) and dataclasses.is_dataclass(schema):
        return [field.name for field in dataclasses.fields(schema)]
    if is_typeddict(schema):
        return list(typing.get_type_hints(schema))
    raise DomainError(f"The schema of {action} must be a Pydantic model, a dataclass or a TypedDict: {schema!r:.80}.")


def _docstring_of(schema: type) -> str:
    text = inspect.cleandoc(schema.__doc__ or "")
    is_made_up = dataclasses.is_dataclass(schema) and text.startswith(f"{schema.__name__}(")  # It is the signature.
    return "" if is_made_up else text


def _field(draft: Any, name: str) -> Any:
    return draft.get(name) if isinstance(draft, dict) else getattr(draft, name)


def _parameters(function: Function) -> dict[str, Parameter]:
    """Return a function's parameters with their annotations resolved, so that another function can take them."""
    return {
        name: Parameter(ABSENT if name in _FROM_LOOP else function.resolve(each.annotation), each.default)
        for name, each in function.parameters.items()
    }


def _chat(values: dict[str, Any]) -> drafting.Chat:
    return drafting.chat(values["conversation"], values["requester"])


def _call(function: Function, values: dict[str, Any]) -> Any:
    return function.call(**{name: values[name] for name in function.parameters if name in values})


def _with_signature(function: Callable[..., Any], taken: dict[str, Parameter], returns: Any) -> Callable[..., Any]:
    kind = inspect.Parameter.KEYWORD_ONLY
    named = [inspect.Parameter(name, kind, annotation=it.annotation, default=it.default) for name, it in taken.items()]
    function.__signature__ = inspect.Signature(named, return_annotation=returns)  # type: ignore[attr-defined]
    return function
