"""Which Results are fresh, stale or valid at one moment, and so which lookups and validations are due."""

from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import TypeVar

from firmloop.cases.state.results import Basis, Check, Target, Version, results_in
from firmloop.policy.context import CaseContext
from firmloop.policy.decisions import CallTool
from firmloop.policy.plan import Condition, Plan, Reads, Step, reachable

T = TypeVar("T")
Given = tuple[str, ...]


class Freshness:
    """Says which Results are current and valid. It caches its answers, so make a new one after anything is recorded."""

    def __init__(self, plan: Plan, context: CaseContext, redo: Collection[str] = ()) -> None:
        """`redo` names the lookups and validators whose last run is not to be believed."""
        self.case = case = context.case
        self.plan, self.context, self._redo = plan, context, redo
        # Every Decision asks this hundreds of times, and only a compensation needs more than the dictionary.
        self._version = case.version if case.workflow.compensating else case.domain.results.get
        self._known = {} if redo else context.memo.answers_at(case.seq, context.now, case, plan)
        self._lookups_under_way = 0

    def _once(self, question: str, name: str, answer: Callable[[str], bool]) -> bool:
        known: bool | None = self._known.get(key := (question, name))
        if known is None:
            # An optional input may close a loop; within it the answer is no.
            self._known[key] = False
            try:
                known = self._known[key] = answer(name)
            except BaseException:
                self._known.clear()  # Or that no would stand in for a rule that raises.
                raise
        return known

    def remembered(self, question: Callable[["Freshness", Step], T], step: Step) -> T:
        """Ask something about a step once. It must follow from the Results and the effects that were performed."""
        if (key := (question, step.name)) not in self._known:
            self._known[key] = question(self, step)
        answer: T = self._known[key]
        return answer

    def stale_because(self, name: str) -> str | None:
        """Name the judgement, signal or target that has changed since this unused version was made."""
        version = self._version(name)
        if version is None or not version.is_open:
            return None
        for source, number in version.inputs.items():
            current = self._version(source)
            is_followed = current is not None and (current.is_judgement or current.source == "signal")
            if current is None or not is_followed or name in self.plan.upstream.get(source, (name,)):
                continue
            if current.number != number or not current.is_usable or self.stale(source):
                return source
        target = version.target
        return target.result if target and self._has_moved(target, name) else None

    def _has_moved(self, target: Target, answer: str) -> bool:
        """Whether the version that an answer is about has been replaced, declined or made stale."""
        if self.plan.comes_after(target.result, answer):  # Or each answer would make itself stale.
            return False
        current = self._version(target.result)
        is_declined = current is not None and not current.is_usable
        return self.case.target(target.result) != target or is_declined or self.stale(target.result)

    def has_run_on(self, step: Step, given: Iterable[str]) -> bool:
        """Whether a generator or question has run on these very inputs, and about the same version of its target."""
        domain = self.case.domain
        if domain.generations.get(step.name) != self.basis(step, given):
            return False
        target = domain.targets.get(step.name)
        return (
            target is None
            or self.case.target(target.result) == target
            or self.plan.comes_after(target.result, step.result)
        )

    def stale(self, name: str) -> bool:
        return self._once("stale", name, self._is_stale)

    def _is_stale(self, name: str) -> bool:
        return self.stale_because(name) is not None

    def is_current(self, name: str) -> bool:
        """It exists and is current, though it may not have passed validation."""
        version = self._version(name)
        if version is None:
            return False
        if version.source == "lookup":
            return self._once("present", name, self._is_present)
        return version.is_usable and version.revision is None and not (version.is_open and self.stale(name))

    def _is_present(self, name: str) -> bool:
        return self._fresh(name) and not self._invalid(name)

    def valid(self, name: str) -> bool:
        return self._once("valid", name, self._passes)

    def _passes(self, name: str) -> bool:
        version = self._version(name)
        if version is None or not self.is_current(name):
            return False
        if version.fate == "done":
            return True
        # A lookup may have run on a candidate, for that candidate's validators.
        rests_on_inputs = version.source == "lookup" and not version.is_established
        if rests_on_inputs and not all(map(self.valid, results_in(self.case.domain.lookups[name].basis))):
            return False
        checked = all(map(self.verdict, self.plan.of("validate", name)))
        return checked and version.feedback is None and not self.has_problems(name)

    def verdicts(self, name: str) -> dict[str, Check]:
        """The checks that hold for a Result now, by the validator or lookup that made them."""
        found = {step.name: check for step in self.plan.of("validate", name) if (check := self.verdict(step))}
        for result, lookup in self.case.domain.lookups.items():
            if (invalid := lookup.invalid) and invalid.basis == self.case.basis([name]) and self._fresh(result):
                found[lookup.tool] = invalid
        return found

    def fixes(self, name: str) -> set[str]:
        return {fix for check in self.verdicts(name).values() for fix in check.fixes}

    def has_problems(self, name: str) -> bool:
        return any(fix != "warn" for check in self.verdicts(name).values() for fix in check.fixes)

    def verdict(self, validator: Step) -> Check | None:
        check: Check | None = self._known.get(key := ("verdict", validator.name))
        if check is None and (check := self._verdict(validator)) and not self._lookups_under_way:
            self._known[key] = check  # Within a lookup, it may rest on the no that is given in a loop.
        return check

    def _verdict(self, validator: Step) -> Check | None:
        version = self._version(validator.result)
        check = version.checks.get(validator.name) if version else None
        if check is None or validator.name in self._redo or (given := self._validator_inputs(validator)) is None:
            return None
        return check if check.basis == self.basis(validator, given) else None

    def _validator_inputs(self, validator: Step) -> Given | None:
        if not self.is_current(validator.result) or self.lacks(validator.reads.results):
            return None
        return self.inputs(validator.reads, self.is_current)

    def lacks(self, names: Iterable[str]) -> bool:
        """Whether any of these Results rests on a lookup that has failed for good in this turn."""
        turn = self.case.domain.turn
        return bool(turn and turn.unavailable and set(turn.unavailable) & set(self.dependencies_of(names)))

    def inputs(self, reads: Reads, usable: Callable[[str], bool]) -> Given | None:
        """The Results to pass to a function, or None if it lacks one that it needs."""
        if not all(map(usable, reads.needs)):
            return None
        return reads.needs + tuple(filter(usable, reads.optional)) if reads.optional else reads.needs

    def is_met(self, condition: Condition | None, usable: Callable[[str], bool] | None = None) -> bool:
        if condition is None:
            return True
        given = self.inputs(condition.reads, usable or self.valid)
        return given is not None and condition.is_met(self.context, given)

    def permits(self, step: Step) -> bool:
        """Whether a tool's `when=` holds. One that reads a signal that its effect waits for holds until that comes."""
        if step.when is None:
            return True
        if step.waits_for and None in map(self._version, self._signals_in(step.when, step.waits_for)):
            return all(self.valid(name) for name in step.when.reads.needs if name not in self.plan.read_at_gate(step))
        return self._once("when", step.name, lambda _: self.is_met(step.when))

    def _signals_in(self, condition: Condition, signals: Collection[str]) -> list[str]:
        return [name for name in signals if name in self.plan.through_lookups(condition.reads.results)]

    def basis(self, step: Step, given: Iterable[str]) -> Basis:
        """What a step's answer depends on. A lookup's own last value is not part of it."""
        names = [name for name in given if name != step.result] if step.kind == "lookup" else list(given)
        if step.kind in ("generate", "ask") and self.plan.of("lookup"):
            # A lookup only passes on the judgement that it was given, so a new version of that makes this one stale.
            behind = self.judgements(name for name in names if self.plan.of("lookup", name)).items()
            names += [name for name, version in behind if name != step.result and version.is_usable]
        basis = self.case.basis(names)
        domain, supplied = self.case.domain, step.reads.supplied
        if step.repeat:
            basis["~news"] = domain.change_count
        if "conversation" in supplied:
            basis["~conversation"] = domain.user_messages
        if supplied & {"outcomes", "new_outcomes"} and not step.repeat:
            basis["~outcomes"] = domain.outcomes
        return basis

    def runnable_lookup(self, name: str) -> tuple[Step, Given] | None:
        """The lookup that can produce a Result now, and its inputs."""

        def usable(source: str) -> bool:
            version = self._version(source)
            if source == name or version is None:
                return version is not None
            if version.fate is not None or not self.is_current(source):
                return self.is_current(source)
            checks = map(self.verdict, self.plan.checks_before(name, source))
            return all(check and not set(check.fixes) - {"warn"} for check in checks)

        for step in () if self.lacks([name]) else self.plan.of("lookup", name):
            # A lookup that is made from this one is left out, or the two would never both be fresh.
            optional = tuple(
                each for each in step.reads.optional if each == name or name not in self.plan.through_lookups([each])
            )
            given = self.inputs(Reads(step.reads.needs, optional), usable)
            if given is not None and self.is_met(step.when, usable):
                return step, given
        return None

    def _fresh(self, name: str) -> bool:
        return self._once("fresh", name, self._is_fresh)

    def _is_fresh(self, name: str) -> bool:
        if (version := self._version(name)) and version.is_established:
            return True
        lookup = self.case.domain.lookups.get(name)
        if lookup is None or lookup.epoch != self.case.domain.epoch or lookup.tool in self._redo:
            return False
        self._lookups_under_way += 1
        found = self.runnable_lookup(name)
        self._lookups_under_way -= 1
        return found is not None and (found[0].name, self.basis(*found)) == (lookup.tool, lookup.basis)

    def _invalid(self, name: str) -> bool:
        return self.case.domain.lookups[name].invalid is not None

    def is_invalid(self, name: str) -> bool:
        """Whether a Result is current and not valid, or its lookup raised `Invalid`."""
        if self.is_current(name):
            return not self.valid(name)
        return self._fresh(name) and self._invalid(name)

    def dependencies_of(self, names: Iterable[str]) -> list[str]:
        """List these Results and all that they rest on. The inputs of a closed version are left out."""
        found: list[str] | None = self._known.get(key := ("dependencies", given := tuple(names)))
        if found is None:
            found = self._known[key] = reachable(given, self._sources_of)
        return [*found]

    def _sources_of(self, name: str) -> list[str]:
        version, found = self._version(name), list[str]()
        for step in () if version and version.is_established else self.plan.of("lookup", name):
            found += step.watches
        if version is not None and version.fate is None:
            for validator in self.plan.of("validate", name):
                found += validator.reads.results
            if version.is_judgement:
                found += version.inputs
                found += [version.target.result] if version.target else []
        return found

    def next_due_check(self, names: Collection[str]) -> CallTool | None:
        """The next validation or lookup that these Results are due, in the order of declaration."""
        for step in self.plan.of("lookup"):
            due = step.result in names and not self._fresh(step.result)
            if due and (found := self.runnable_lookup(step.result)) and not self._awaits_optional(found[0], names):
                return CallTool(found[0].name, "lookup", found[1])
        for step in self.plan.of("validate"):
            version = self._version(step.result)
            due = step.result in names and version is not None and version.fate is None and not self.verdict(step)
            if due and (given := self._validator_inputs(step)) is not None:
                return CallTool(step.name, "validate", given)
        return None

    def _awaits_optional(self, step: Step, names: Collection[str]) -> bool:
        others = (name for name in step.reads.optional if name in names and step.result not in self.plan.upstream[name])
        return any(name != step.result and not self._fresh(name) and self.runnable_lookup(name) for name in others)

    @cached_property
    def established(self) -> list[str]:
        """The Results that hold for the rest of the case, and all that they were made from."""
        results = self.case.domain.results
        return self.plan.through_lookups(name for name, version in results.items() if version.is_established)

    def judgements(self, names: Iterable[str]) -> dict[str, Version]:
        """The generated and answered Results among these, or behind the lookups among them."""
        versions = {name: self._version(name) for name in self.plan.through_lookups(names)}
        return {name: version for name, version in versions.items() if version and version.is_judgement}
