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


class AskOptions(GuardedOptions, total=False):
    repeat: bool
    """Run again whenever the inputs, the conversation or the outcomes are new."""


class GenerateOptions(AskOptions, total=False):
    editors: str | Sequence[str]
    """The roles that may edit the Result, and are asked to correct it."""
    reconsider: timedelta
    """Revise each version after this long, while the case is under way."""


class RepairOptions(GuardedOptions, total=False):
    attempts: int
    """How many repairs (default 3) one generated version gets before a person is asked."""


class EffectOptions(GuardedOptions, total=False):
    approval: Approval | Callable[..., Approval]
    """Required: who must consent, or a pure function of Results that says so."""
    per: str
    """Run once for each version of this generated or answered Result, not once for the case."""
    cost: Amount | Callable[..., Amount]
    preview: Callable[..., Any]
    """A pure function of Results that gives what approvers see beside the arguments, such as a diff."""
    idempotent: bool | timedelta
    """The receiver ignores a repeated `key` for this long (True: 24 hours), so a doubt is settled by sending again."""
    reconcile: Callable[..., Any]
    """Finds out whether the effect happened: returns its value, or raises `NotPerformed`."""
    settle: timedelta
    """How long (default 5 minutes) a lost call may still land. Until then `reconcile` is not believed on a no."""
    compensates: str
    """The Result of the effect that this one undoes. It is offered only when a case is cancelled after that ran."""
    confirmed_by: str
    """The role that may report its outcome with `confirm`, once it has returned `Pending` or even before."""
    waits_for: str | Sequence[str]
    """Signals that must come before it runs. It is approved first. Validators and `when=` read them at the gate."""
    not_before: date | Callable[..., date | None]
    """The earliest time to run, or a pure function of Results that gives it. A date means its start in UTC."""
    exclusive: str | Callable[..., object]
    """A key, or a pure function of Results that gives one. One case at a time runs an effect for it, gate and all."""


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
        title: str | Callable[..., Any] | None = None,
        labels: Mapping[str, Any] | Callable[..., Mapping[str, Any]] | None = None,
        bulk_approval: bool = True,
    ) -> None:
        """
        Args:
            version: Part of every snapshot: changing it makes people approve waiting effects afresh.
            readers: Roles that may read every case of the domain in their tenant, old ones too, and change none.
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
