"""A domain as the Policy sees it: what each tool reads and produces, and its pure rules."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from typing import Any, Literal

from firmloop.cases.budgets import Budget, Retry
from firmloop.cases.errors import DomainError
from firmloop.cases.people import checked_name, normalize_name
from firmloop.cases.time import check_duration
from firmloop.cases.values import ANY, Schema
from firmloop.policy.context import CaseContext
from firmloop.policy.effect_terms import Effect
from firmloop.policy.yeses import YESES

ToolKind = Literal["lookup", "generate", "validate", "repair", "ask", "effect", "say", "children"]
PRODUCERS: tuple[ToolKind, ...] = ("lookup", "generate", "ask", "effect", "children")
_MOST_AT_ONCE = 1000
CHOOSER = "chooser"
COMPLETE = "complete"


@dataclass(frozen=True)
class Reads:
    """The names that a function takes."""

    needs: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    supplied: frozenset[str] = frozenset()

    @cached_property
    def results(self) -> tuple[str, ...]:
        return self.needs + self.optional

    def __or__(self, other: "Reads") -> "Reads":
        needs = tuple(dict.fromkeys(self.needs + other.needs))
        optional = tuple(name for name in dict.fromkeys(self.optional + other.optional) if name not in needs)
        return Reads(needs, optional, self.supplied | other.supplied)


@dataclass(frozen=True, slots=True)
class Condition:
    reads: Reads
    is_met: Callable[[CaseContext, Collection[str]], bool]
    """Takes the names of the Results that may be passed."""
    reads_clock: bool = False


@dataclass(frozen=True, slots=True)
class Description:
    """A pure function of Results that gives a case's title or labels."""

    reads: Reads
    evaluate: Callable[[CaseContext, Collection[str]], Any]


@dataclass(frozen=True, slots=True)
class Briefing:
    """What a model that chooses is told, beside the allowed actions and the conversation."""

    instructions: str = ""
    reads: Reads = Reads()
    view: Callable[[CaseContext, Collection[str]], Any] | None = None
    """Gives what it sees in place of the start of each Result. It takes the names of those that may be passed."""


@dataclass(frozen=True, slots=True)
class Signal:
    """The terms of a Result that the outside world sends."""

    role: str
    """Who may send it."""
    expires: timedelta = timedelta(days=30)
    """How long a case waits for it before it blocks."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "role", normalize_name(checked_name("A signal's role", self.role, DomainError)))
        check_duration("expires", self.expires)


@dataclass(frozen=True, slots=True)
class Children:
    """The terms of the child cases that a tool lists."""

    domain: str
    concurrency: int = 10
    """How many of them may run at once. Any number may wait."""

    def __post_init__(self) -> None:
        if type(self.concurrency) is not int or not 1 <= self.concurrency <= _MOST_AT_ONCE:
            raise DomainError(
                f"concurrency= must be a whole number from 1 to {_MOST_AT_ONCE}, not {self.concurrency!r:.80}."
            )


@dataclass(frozen=True)
class Step:
    """One tool."""

    name: str
    kind: ToolKind
    result: str
    reads: Reads = Reads()
    description: str = ""
    when: Condition | None = None
    retry: Retry = field(default_factory=Retry)
    timeout: timedelta | None = None
    repeat: bool = False
    may_return_none: bool = False
    attempts: int = 0
    editors: tuple[str, ...] = ()
    reconsider: timedelta | None = None
    effect: Effect | None = None
    children: Children | None = None
    copies: tuple[str | int, ...] | None = None
    """For a generator that does nothing but return a part of the task, the path to that part."""
    on_request: bool = False
    """For a generator: it waits for a message, and proposes nothing twice for one."""
    once: bool = False
    """For a lookup: its first valid value holds for the rest of the case."""
    safe_to_repeat: bool = False
    """For a generator that asks no model. Like a lookup, it is not recorded before it is called."""

    @property
    def redrafts(self) -> bool:
        """Whether it is a generator that a new message can lead to another version."""
        return self.kind == "generate" and (self.repeat or "conversation" in self.reads.supplied)

    @property
    def needs(self) -> tuple[str, ...]:
        """The Results without which it, or its `when=`, cannot run."""
        return self.reads.needs + (self.when.reads.needs if self.when else ())

    @cached_property
    def watches(self) -> tuple[str, ...]:
        return self.reads.results + (self.when.reads.results if self.when else ()) + self.waits_for

    @cached_property
    def waits_for(self) -> tuple[str, ...]:
        return self.effect.waits_for if self.effect else ()

    @cached_property
    def asks_model(self) -> bool:
        is_judgement = self.kind in ("generate", "repair", "say") and not self.safe_to_repeat
        return is_judgement or "model" in self.reads.supplied


@dataclass(frozen=True)
class Plan:
    name: str
    version: str
    operators: str
    budget: Budget
    goal: Condition
    steps: Mapping[str, Step]
    """In the order of declaration."""
    schemas: Mapping[str, Schema]
    starters: tuple[str, ...] = ()
    """The roles that may start a case on a server, or "anyone". Empty leaves that to the server."""
    digest: str = ""
    """Of the declarations. With `version`, it tells one deploy's code from another's. No snapshot holds it."""
    readers: tuple[str, ...] = ()
    """The roles that may read every case, and change none."""
    title: Description | None = None
    labels: Description | None = None
    bulk_approval: bool = True
    signals: Mapping[str, Signal] = field(default_factory=dict)
    answers_messages: bool = False
    """The Loop may call its replies, and close what has failed, without asking the Adapter."""
    fallback_reply: str | None = None
    """What the customer is told when no reply can be made."""
    yeses: frozenset[str] = frozenset(YESES)
    briefing: Briefing = Briefing()

    def __post_init__(self) -> None:
        if waiting := [step for step in self.steps.values() if step.waits_for]:
            for step in waiting:
                self._check_waits_for(step)
            steps = {name: self._moved_to_gate(step, waiting) for name, step in self.steps.items()}
            vars(self).pop("_index", None)
            object.__setattr__(self, "steps", steps)

    def _check_waits_for(self, step: Step) -> None:
        for signal in step.waits_for:
            if signal not in self.signals:
                raise DomainError(f"{step.name} waits for {signal!r:.80}, which is not a declared signal.")
            for name in step.reads.results:
                if signal in self.upstream[name] or signal in self.through_lookups([name]):
                    what = signal if name == signal else f"{name}, which is made from {signal}"
                    raise DomainError(
                        f"{step.name} is approved before {signal} comes, so it and its options cannot take {what}. "
                        "Read it in a validator or in when=, or drop waits_for= to ask for approval once it has come."
                    )

    def _moved_to_gate(self, step: Step, waiting: list[Step]) -> Step:
        """Make a validator that compares an effect's input with its signal a validator of the signal.

        The input can then be approved before the signal comes, and the effect still cannot run without the verdict.
        """
        for effect in waiting if step.kind == "validate" and step.result not in self.signals else ():
            for signal in effect.waits_for:
                is_input = self.comes_after(effect.result, step.result) and not self.comes_after(step.result, signal)
                if is_input and signal in self.through_lookups(step.reads.results):
                    return replace(step, result=signal, reads=Reads((signal,)) | step.reads)
        return step

    @classmethod
    def of_steps(
        cls,
        name: str,
        steps: Iterable[Step],
        *,
        version: str = "1",
        operators: str = "operator",
        budget: Budget = Budget(),  # noqa: B008
        schemas: Mapping[str, Schema] = {},
        signals: Mapping[str, Signal] = {},
    ) -> "Plan":
        """Make the plan of an Adapter that says for itself when a case is complete. Results are any JSON by default."""
        named = {step.name: _guarded(step) for step in steps}
        untyped = dict.fromkeys(
            ["task", *signals, *(step.result for step in named.values() if step.kind != "say")], ANY
        )
        never = Condition(Reads(), lambda context, given: False)
        return cls(
            name, version, normalize_name(operators), budget, never, named, {**untyped, **schemas}, signals=signals
        )

    def of(self, kind: ToolKind, result: str | None = None) -> list[Step]:
        return self._index.get((kind, result), [])

    @cached_property
    def _index(self) -> dict[tuple[str, str | None], list[Step]]:
        index: dict[tuple[str, str | None], list[Step]] = {}
        for step in self.steps.values():
            for result in (None, step.result):
                index.setdefault((step.kind, result), []).append(step)
        return index

    @cached_property
    def actions(self) -> list[Step]:
        """The tools that a chooser may pick."""
        return [step for step in self.steps.values() if step.kind in ("generate", "ask", "effect", "say", "children")]

    @cached_property
    def converses(self) -> bool:
        return any(step.kind == "say" or "conversation" in step.reads.supplied for step in self.steps.values())

    def repeats(self, result: str) -> bool:
        return any(step.repeat for step in self.of("generate", result) + self.of("ask", result))

    def redrafts(self, result: str) -> bool:
        return any(step.redrafts for step in self.of("generate", result))

    def proposals_for(self, step: Step) -> list[str]:
        """Name the Results that propose an effect: its `per`, or else the repeated or sole-purpose drafts it needs."""
        if step.effect is None or step.effect.compensates:
            return []
        if step.effect.per:
            return [step.effect.per]
        needs = [name for name in step.reads.needs if name in step.effect.inputs and self.redrafts(name)]
        return [name for name in needs if self.repeats(name) or self._readers[name] == {step.name}]

    @cached_property
    def _readers(self) -> dict[str, set[str]]:
        """For each Result, the tools that read it, other than those that make or check it."""
        return {
            name: {step.name for step in self.steps.values() if name in step.watches and step.result != name}
            for name in self.schemas
        }

    @cached_property
    def proposals(self) -> list[str]:
        """The Results that a message from the requester withdraws."""
        names = (name for step in self.of("effect") for name in self.proposals_for(step) if self.repeats(name))
        return list(dict.fromkeys(names))

    def compensation_for(self, result: str) -> Step | None:
        return next((step for step in self.of("effect") if step.effect and step.effect.compensates == result), None)

    def editors(self, result: str) -> list[str]:
        return sorted({role for step in self.of("generate", result) for role in step.editors})

    def through_lookups(self, names: Iterable[str]) -> list[str]:
        """These Results, and all that the lookups among them are made from."""
        behind = self._behind_lookups
        return reachable(names, lambda name: behind.get(name, ())) if behind else list(dict.fromkeys(names))

    @cached_property
    def _behind_lookups(self) -> dict[str, list[str]]:
        names = {step.result for step in self.of("lookup")}
        return {name: [each for step in self.of("lookup", name) for each in step.watches] for name in names}

    @cached_property
    def upstream(self) -> dict[str, frozenset[str]]:
        """For each Result, all that it can be made from."""
        sources: dict[str, list[str]] = {name: [] for name in self.schemas}
        for step in self.steps.values():
            if step.kind in PRODUCERS:
                sources[step.result] += step.reads.results
        return {name: frozenset(reachable(direct, sources.__getitem__)) for name, direct in sources.items()}

    def read_at_gate(self, step: Step) -> list[str]:
        """The signals that an effect waits for, and those lookups of its `when=` that are made from them."""
        if not step.waits_for:
            return []
        return [name for name in step.watches if set(step.waits_for) & set(self.through_lookups([name]))]

    def comes_after(self, result: str, other: str) -> bool:
        """Whether a Result comes after another: its tools or their conditions read that, directly or not."""

        def watched(name: str) -> list[str]:
            return [each for kind in PRODUCERS for step in self.of(kind, name) for each in step.watches]

        return other in reachable(watched(result), watched)

    def checks_before(self, lookup: str, candidate: str) -> list[Step]:
        """The validators that must pass before a lookup sees a candidate, in an order that cannot deadlock."""
        order = self._validator_order.get(candidate, [])
        first = next((at for at, (_, lookups) in enumerate(order) if lookup in lookups), len(order))
        return [validator for validator, _ in order[:first]]

    @cached_property
    def _validator_order(self) -> dict[str, list[tuple[Step, set[str]]]]:
        order: dict[str, list[tuple[Step, set[str]]]] = {}
        for validator in self.of("validate"):
            reached = self.through_lookups(name for name in validator.reads.results if name != validator.result)
            lookups = {name for name in reached if validator.result in self.through_lookups([name])[1:]}
            order.setdefault(validator.result, []).append((validator, lookups))
        return {name: sorted(pairs, key=lambda pair: len(pair[1])) for name, pairs in order.items()}


def _guarded(step: Step) -> Step:
    """Make an effect that was written by hand rest on validated Results only."""
    if step.effect is None:
        return step
    reads = step.reads | Reads(tuple(name for name in step.effect.inputs if name not in step.reads.optional))
    effect = replace(step.effect, inputs=step.effect.inputs or reads.results)
    return replace(step, reads=reads, effect=effect.confined().checked(step.name))


def reachable(names: Iterable[str], onward: Callable[[str], Iterable[str]]) -> list[str]:
    found = list(dict.fromkeys(names))
    seen = set(found)
    for name in found:
        for each in onward(name):
            if each not in seen:
                seen.add(each)
                found.append(each)
    return found
