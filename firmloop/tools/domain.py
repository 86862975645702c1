"""Declaring a domain."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from difflib import get_close_matches
from typing import Any, TypedDict, TypeVar, Unpack, overload

from firmloop.cases.budgets import Amount, Budget, Retry
from firmloop.cases.errors import DomainError
from firmloop.cases.people import checked_name, role_names
from firmloop.cases.request_types import Approval
from firmloop.policy.plan import Signal, ToolKind
from firmloop.policy.yeses import YESES, checked_yeses
from firmloop.tools.actions import Action
from firmloop.tools.functions import note_local_names

F = TypeVar("F")


class ToolOptions(TypedDict, total=False):
    name: str
    """The tool's name in events and to the chooser. By default the function's."""
    arguments: Callable[..., dict[str, Any]]
    """Makes the function's arguments from Results, for one whose parameters are not named after them."""
    retry: Retry
    timeout: timedelta
    """How long (default 10 minutes) one attempt may take. An effect that takes longer has an unknown outcome."""


class GuardedOptions(ToolOptions, total=False):
    when: Callable[..., object]
    """A pure function of Results that must hold too. Lacking a Result that it needs, it is false."""


class LookupOptions(GuardedOptions, total=False):
    ignore: Sequence[str]
    """Fields, or dotted paths, to drop before storing: volatile ones would void every approval."""
    once: bool
    """Its first valid value, such as who the customer is, holds for the rest of the case, and is not read again."""


class AskOptions(GuardedOptions, total=False):
    repeat: bool
    """Run again whenever the inputs, the conversation or the outcomes are new."""


class GenerateOptions(AskOptions, total=False):
    editors: str | Sequence[str]
    """The roles that may edit the Result, and are asked to correct it."""
    reconsider: timedelta
    """Revise each version after this long, while the case is under way."""
    on_request: bool
    """Repeat, but only once there is a message, and never with the same proposal twice for one message."""


class RepairOptions(GuardedOptions, total=False):
    attempts: int
    """How many repairs (default 3) one generated version gets before a person is asked."""


class EffectTerms(TypedDict, total=False):
    """The options that an effect and an action share."""

    arguments: Callable[..., dict[str, Any]]
    retry: Retry
    timeout: timedelta
    when: Callable[..., object]
    approval: Approval | Callable[..., Approval]
    """Who must consent, or a pure function of Results that says so. An effect needs it."""
    refusals: type[Exception] | Sequence[type[Exception]]
    """The exceptions that mean "refused, and nothing changed". Any other leaves the outcome unknown."""
    hands_over: bool
    """It only passes the conversation to a person. If automatic, it may run while another effect is not settled."""
    cost: Amount | Callable[..., Amount]
    preview: Callable[..., Any]
    """A pure function of Results that gives what approvers see beside the arguments, such as a diff."""
    idempotent: bool | timedelta
    """The receiver ignores a repeated `key` for this long (True: 24 hours), so a doubt is settled by sending again."""
    reconcile: Callable[..., Any]
    """Finds out whether the effect happened: returns its value, or raises `NotPerformed`."""
    settle: timedelta
    """How long (default 5 minutes) a lost call may still land. Until then `reconcile` is not believed on a no."""
    confirmed_by: str
    """The role that may report its outcome with `confirm`, once it has returned `Pending` or even before."""
    waits_for: str | Sequence[str]
    """Signals that must come before it runs. It is approved first. Validators and `when=` read them at the gate."""
    not_before: date | Callable[..., date | None]
    """The earliest time to run, or a pure function of Results that gives it. A date means its start in UTC."""
    exclusive: str | Callable[..., object]
    """A key, or a pure function of Results that gives one. One case at a time runs an effect for it, gate and all."""


class EffectOptions(EffectTerms, total=False):
    name: str
    description: str
    """Takes the place of the function's docstring, whose first line approvers see."""
    per: str
    """Run once for each version of this generated or answered Result, not once for the case."""
    compensates: str
    """The Result of the effect that this one undoes. It is offered only when a case is cancelled after that ran."""


class ActionOptions(EffectTerms, total=False):
    prompt: str | Callable[..., str]
    """What the model is told when it drafts and repairs, or a pure function of Results that gives it."""
    description: str
    """What the chooser reads. By default the function's docstring, or else the schema's."""
    validate: Callable[..., Any] | Sequence[Callable[..., Any]]
    lookups: Mapping[str, Callable[..., Any]]
    """Read for each draft, and again before it runs. The action's other functions take them by these names."""
    attempts: int
    """How many repairs (default 2) a draft gets."""
    editors: str | Sequence[str]
    """The roles that may edit a draft, and are asked to correct one that the model cannot repair."""
    result: str
    """The Result that the function's value becomes. By default `NAME_result`."""


class ChildrenOptions(GuardedOptions, total=False):
    of: Any
    """Required: the children's `Domain` or Adapter, or the name of one that the Runtime is given."""
    concurrency: int
    """How many (default 10) may run at once. Any number may wait."""


_OPTIONS: dict[ToolKind, Any] = {
    "lookup": LookupOptions,
    "generate": GenerateOptions,
    "validate": ToolOptions,
    "repair": RepairOptions,
    "ask": AskOptions,
    "effect": EffectOptions,
    "say": GuardedOptions,
    "children": ChildrenOptions,
}


@dataclass(frozen=True, slots=True)
class Declaration:
    kind: ToolKind
    result: str
    function: Any
    options: dict[str, Any] = field(default_factory=dict)


class Domain:
    """A kind of case. Each parameter of a tool names the Result that it needs, and the Policy follows from that."""

    def __init__(
        self,
        name: str,
        *,
        task: Any = dict[str, Any],
        goal: str | Callable[..., object],
        version: str | int = "1",
        budget: Budget = Budget(),  # noqa: B008
        operators: str = "operator",
        starters: str | Collection[str] | None = None,
        readers: str | Collection[str] | None = None,
        yeses: Collection[str] = YESES,
        fallback_reply: str | None = "Sorry, I cannot give you an answer right now.",
        title: str | Callable[..., Any] | None = None,
        labels: Mapping[str, Any] | Callable[..., Mapping[str, Any]] | None = None,
        bulk_approval: bool = True,
    ) -> None:
        """
        Args:
            version: Part of every snapshot: changing it makes people approve waiting effects afresh.
            readers: Roles that may read every case of the domain in their tenant, old ones too, and change none.
            yeses: The texts that approve when they are sent with `answers=`.
            fallback_reply: What a customer is told when no `say` tool can answer them. With None they hear nothing.
            title: A pure function of Results that names a case in lists. `search` covers it.
            labels: A pure function of Results that gives names and values to filter lists by.
            bulk_approval: False makes `approve_many` refuse this domain's Requests, so that each is opened.
        """
        self.name = checked_name("A domain's name", name, DomainError)
        self.operators = checked_name("operators=", operators, DomainError)
        self.starters = tuple(role_names("starters=", starters))
        self.readers = tuple(role_names("readers=", readers))
        if not isinstance(budget, Budget):
            raise DomainError(f"budget= must be a Budget, not {budget!r:.80}.")
        self.task, self.goal, self.version, self.budget = task, goal, str(version), budget
        self.declarations: list[Declaration] = []
        self.declared_at = time.time()
        self.signals: dict[str, tuple[Any, Signal]] = {}
        """Each signal's type and terms."""
        self.yeses = checked_yeses(yeses)
        if fallback_reply is not None and not (isinstance(fallback_reply, str) and fallback_reply.strip()):
            raise DomainError(f"fallback_reply= must be a sentence or None, not {fallback_reply!r:.80}.")
        self.fallback_reply = fallback_reply
        self.actions: list[Action] = []
        self.chooser_instructions = ""
        self.chooser_view: Callable[..., Any] | None = None
        if not isinstance(bulk_approval, bool):
            raise DomainError(f"bulk_approval= must be True or False, not {bulk_approval!r:.80}.")
        self.title, self.labels, self.bulk_approval = title, labels, bulk_approval
        note_local_names(goal, title, labels)

    def signal(self, name: str, type: Any = Any, *, role: str, expires: timedelta = timedelta(days=30)) -> None:
        """Declare a Result that the outside world sends. A case that has waited `expires` for it blocks."""
        if not (isinstance(name, str) and name.isidentifier()):
            raise DomainError(f'signal takes the name of a Result, as in domain.signal("name"), not {name!r:.80}.')
        if name in self.signals:
            raise DomainError(f"The signal {name} is declared twice.")
        self.signals[name] = type, Signal(role, expires)

    def lookup(self, result: str, **options: Unpack[LookupOptions]) -> Callable[[F], F]:
        """Reads the world, and changes nothing. It runs again just before any effect that rests on it."""
        return self._declare("lookup", result, {**options})

    def generate(self, result: str, **options: Unpack[GenerateOptions]) -> Callable[[F], F]:
        """Makes a judgement, which is recorded and never asked for again."""
        return self._declare("generate", result, {**options})

    def validate(self, result: str, **options: Unpack[ToolOptions]) -> Callable[[F], F]:
        """Returns a Result's problems: none, if it is valid."""
        return self._declare("validate", result, {**options})

    def repair(self, result: str, **options: Unpack[RepairOptions]) -> Callable[[F], F]:
        """Makes a new version from `problems`."""
        return self._declare("repair", result, {**options})

    def ask(self, result: str, **options: Unpack[AskOptions]) -> Callable[[F], F]:
        """Returns an `Interaction`, whose answer becomes the Result."""
        return self._declare("ask", result, {**options})

    def effect(self, result: str, **options: Unpack[EffectOptions]) -> Callable[[F], F]:
        """Changes the world, once, with exactly the arguments that were approved."""
        return self._declare("effect", result, {**options})

    def action(self, name: str, schema: Any, function: Any, **options: Unpack[ActionOptions]) -> None:
        """Declare something that a customer can ask for: it is drafted, validated, repaired, confirmed and run.

        The model fills in `schema`. `function`, and those in the options, take the draft's fields by name, the whole of
        it as `draft`, and any Result. `when=` says when it may be drafted. By default the requester confirms it.
        """
        if not (isinstance(name, str) and name.isidentifier()):
            raise DomainError(f'action takes a name, as in domain.action("cancel_order", ...), not {name!r:.80}.')
        known = list(ActionOptions.__annotations__)
        for option in options.keys() - known:
            raise DomainError(f"action({name!r}) has no option {option}=.{suggestion(option, known)}")
        action = Action(name, schema, function, {key: value for key, value in options.items() if value is not None})
        for kind, result, tool, given in list(action.tools()):
            self._declare(kind, result, given)(tool)
        self.actions.append(action)

    def chooser(self, *, instructions: str = "", view: Callable[..., Any] | None = None) -> None:
        """Brief a model that chooses. `view`, a pure function of Results, gives what it sees of the case."""
        if not isinstance(instructions, str) or not (view is None or callable(view)):
            raise DomainError("chooser takes instructions= as text, and view= as a function of Results.")
        self.chooser_instructions, self.chooser_view = instructions.strip(), view
        note_local_names(view)

    def children(self, result: str, **options: Unpack[ChildrenOptions]) -> Callable[[F], F]:
        """Returns each child case's key and task. The Result, a `Child` for each key, exists once all have ended."""
        return self._declare("children", result, {**options})

    @property
    def child_domains(self) -> list[Any]:
        return [each.options["of"] for each in self.declarations if not isinstance(each.options.get("of", ""), str)]

    @overload
    def say(self, function: F, /) -> F: ...
    @overload
    def say(self, /, **options: Unpack[GuardedOptions]) -> Callable[[F], F]: ...
    def say(self, function: F | None = None, /, **options: Unpack[GuardedOptions]) -> Any:
        """Returns the text of a reply, after which the case waits for the next message."""
        declare: Callable[[F], F] = self._declare("say", "~reply", {**options})
        return declare if function is None or isinstance(function, str) else declare(function)

    def _declare(self, kind: ToolKind, result: str, options: dict[str, Any]) -> Callable[[F], F]:
        if kind != "say" and not (isinstance(result, str) and result.isidentifier()):
            raise DomainError(f'{kind} takes the name of a Result, as in @domain.{kind}("name"), not {result!r:.80}.')
        known = list(_OPTIONS[kind].__annotations__)
        for option in options.keys() - known:
            raise DomainError(f"{kind}({result!r}) has no option {option}=.{suggestion(option, known)}")

        def register(function: F) -> F:
            given = {option: value for option, value in options.items() if value is not None}
            if getattr(function, "__name__", None) in ("<lambda>", "_"):
                given.setdefault("name", kind if kind == "say" else f"{kind}_{result}")
            note_local_names(function, *given.values())
            self.declarations.append(Declaration(kind, result, function, given))
            return function

        return register


def suggestion(name: str, known: Sequence[str]) -> str:
    close = get_close_matches(name, known, n=1)
    return f" Did you mean {close[0]}?" if close else f" The choices are {', '.join(known)}."
