"""Lookups and validations: steps that change nothing outside, and so may simply run again."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from firmloop.cases.asking import Interaction
from firmloop.cases.errors import DomainError, Invalid, InvalidAnswer, LimitExceeded, NotPerformed, Problem
from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.sessions import Basis, Check, Reading
from firmloop.cases.values import storable
from firmloop.loop.calls import Call, Reply, Work
from firmloop.loop.failures import failed
from firmloop.loop.leases import charged
from firmloop.loop.run import Run
from firmloop.policy import requests
from firmloop.policy.context import put_json
from firmloop.policy.decisions import Ask, CallTool
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Step


def _call(run: Run, step: Step, given: Sequence[str]) -> Work[Reply]:
    function = run.services.observer.tool(run, step.name, run.adapter.bind(run, step.name, given, {}))
    return (yield Call(run.case_id, step.name, function, step.timeout))


def _record_failure(run: Run, step: Step, reply: Reply) -> bool:
    run.read_clock()
    run.record(charged([failed(run, step.name, reply)], reply))
    return False


def look_up(run: Run, decision: CallTool) -> Work[bool]:
    """Whether the read succeeded. One that finds just what is on record adds nothing to it."""
    step, case = run.plan.steps[decision.tool], run.case
    run.commit_held()  # The world may be slow, and what the caller brought should not wait for it.
    basis = Freshness(run.plan, run).basis(step, decision.given)
    reply = yield from _call(run, step, decision.given)
    event = NewEvent(Kind.LOOKED_UP, {"tool": step.name, "result": step.result, "inputs": basis})
    if isinstance(reply.error, Invalid):
        _note_problems(run, event, reply.error.problems or [Problem("is not valid")])
        event.data["against"] = _candidate(run, step, decision.given)
    elif reply.error is not None:
        return _record_failure(run, step, reply)
    else:
        try:
            value = run.put_payload(run.adapter.encode(step.name, reply.value, run.limits))
        except Exception as error:  # A schema's own validators may raise anything.
            return _record_failure(run, step, Reply(reply.usage, error=NotPerformed(str(error), retry=False)))
        current = case.domain.results.get(step.result)
        on_record = case.domain.readings.get(step.result) == Reading(step.name, basis, case.domain.epoch)
        if current is None or current.value != value:
            event.data["version"], event.content["value"] = current.number + 1 if current else 1, value
        elif on_record and _is_routine(run, step, reply):
            return True
    run.record(charged([event], reply))
    return True


def _is_routine(run: Run, step: Step, reply: Reply) -> bool:
    return step.name not in run.case.workflow.failures and not reply.usage.tokens


def _candidate(run: Run, step: Step, given: Sequence[str]) -> Basis:
    """The open version that a lookup's complaint is about: of several, the one made last."""
    names = [name for name, version in Freshness(run.plan, run).judgements(given).items() if version.is_open]
    return run.case.basis(sorted(names, key=lambda name: len(run.plan.upstream[name]))[-1:])


def _note_problems(run: Run, event: NewEvent, problems: Sequence[Problem]) -> None:
    if problems:
        event.data["fixes"] = sorted({problem.fix for problem in problems})
        shown = [{**asdict(problem), "message": storable(str(problem.message))} for problem in problems]
        event.content["problems"] = put_json(run, shown)


def verdict(run: Run, step: Step, basis: Basis, reply: Reply) -> NewEvent:
    problems: Any = reply.error.problems if isinstance(reply.error, Invalid) else reply.value
    problems = (
        [] if problems is None and step.may_return_none else [problems] if isinstance(problems, Problem) else problems
    )
    if reply.error is not None and not isinstance(reply.error, Invalid):
        return failed(run, step.name, reply)
    if not isinstance(problems, list | tuple) or not all(isinstance(each, Problem) for each in problems):
        wrong = NotPerformed(f"a validator must return a list of Problem, not {problems!r:.80}", retry=False)
        return failed(run, step.name, Reply(reply.usage, error=wrong))
    data = {"tool": step.name, "result": step.result, "version": basis[step.result], "inputs": basis}
    event = NewEvent(Kind.VALIDATED, data)
    _note_problems(run, event, problems)
    return event


def validate(run: Run, decision: CallTool) -> Work[bool]:
    step = run.plan.steps[decision.tool]
    basis = Freshness(run.plan, run).basis(step, decision.given)
    reply = yield from _call(run, step, decision.given)
    event = verdict(run, step, basis, reply)
    check = Check(basis, event.data.get("fixes", []), event.content.get("problems"))
    known = run.case.domain.results[step.result].checks.get(step.name)
    if event.kind != Kind.VALIDATED or check != known or not _is_routine(run, step, reply):
        run.record(charged([event], reply))
    return event.kind == Kind.VALIDATED


def question(run: Run, decision: Ask) -> Work[None]:
    step = run.plan.steps[decision.subject]
    basis = Freshness(run.plan, run).basis(step, decision.given)
    reply = yield from _call(run, step, decision.given)
    if reply.error is not None:
        _record_failure(run, step, reply)
    elif reply.value is None and step.repeat:
        run.record([NewEvent(Kind.NOTHING_PROPOSED, {"tool": step.name, "result": step.result, "basis": basis})])
    elif not isinstance(reply.value, Interaction):
        raise DomainError(f"{step.name} must return an Interaction, not {reply.value!r:.80}.")
    else:
        try:
            run.record(charged(requests.question(run.plan, run, step, basis, reply.value), reply))
        except (InvalidAnswer, LimitExceeded) as error:
            raise DomainError(f"The Interaction of {step.name} is not usable: {error}") from None
