"""Lookups, validations and questions: calls that change nothing outside, and so may simply run again."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from firmloop.cases.errors import DomainError, Invalid, InvalidAnswer, LimitExceeded, NotPerformed, Problem
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.calls import ToolFailed
from firmloop.cases.events.results import LookedUp, NothingProposed, Validated
from firmloop.cases.hashing import Ref
from firmloop.cases.request_types import Interaction
from firmloop.cases.state.results import Basis, Check, LastLookup
from firmloop.cases.values import storable
from firmloop.loop import binding
from firmloop.loop.calls import DEFAULT_TIMEOUT, Call, Calls, Reply
from firmloop.loop.failures import failed
from firmloop.loop.late import record_late
from firmloop.loop.leases import with_tokens
from firmloop.loop.recording import RecordingContext
from firmloop.loop.run import Run
from firmloop.policy import requests
from firmloop.policy.context import put_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Step
from firmloop.tools.masking import masked


def call(run: RecordingContext, step: Step, given: Sequence[str]) -> Calls[Reply]:
    if not isinstance(run, Run):  # A replay has nothing to commit, and no lease to renew.
        function, timeout = run.adapter.bind(run, step.name, given, {}), step.timeout or DEFAULT_TIMEOUT
        return (yield Call("", step.name, function, timeout, in_place=step.timeout is None))
    run.commit_held()  # The call may hang, and what the caller brought must not wait for it.
    function, read = binding.bind(run, step.name, given, {}), (step.name, run.case.basis(given))
    if run.reusable_reads and run.reusable_reads[0][0] == read:
        _, reply = run.reusable_reads.pop(0)
    else:
        run.reusable_reads.clear()
        reply = yield binding.make_call(run, step.name, function, partial(_record_timeout, run, step.name))
    run.reads.append((read, reply))
    return reply


def _record_timeout(hung: Run, tool: str, reply: Reply) -> None:
    """Fail a call whose own run still waits for it, unless the case has gone on without it."""

    def record(run: Run) -> None:
        workflow = run.case.workflow
        if workflow.is_running_without_lease and workflow.active_at <= hung.now:
            run.record([failed(run, tool, reply)])

    if reply.still_running:
        record_late(hung.services, hung.case_id, tool, record)


def _record_failure(run: RecordingContext, step: Step, reply: Reply) -> bool:
    run.read_clock()
    run.record(with_tokens([failed(run, step.name, reply)], reply))
    return False


def look_up(run: RecordingContext, step: Step, given: Sequence[str], *, again: bool = False) -> Calls[bool]:
    """Run a lookup, and say whether it succeeded. With `again`, an unchanged value is not recorded."""
    basis = Freshness(run.plan, run).basis(step, given)
    reply = yield from call(run, step, given)
    case = run.case
    if isinstance(reply.error, Invalid):
        problems, fixes = _put_problems(run, reply.error.problems or [Problem("is not valid")])
        against = _candidate(run, step, given)
        event = LookedUp(
            tool=step.name, result=step.result, inputs=basis, problems=problems, fixes=fixes, against=against
        )
    elif reply.error is not None:
        return _record_failure(run, step, reply)
    else:
        try:
            value = run.put_payload(run.adapter.encode(step.name, reply.value, run.limits))
        except Exception as error:  # A schema's own validators may raise anything.
            return _record_failure(run, step, Reply(reply.usage, error=NotPerformed(str(error), retry=False)))
        current = case.domain.results.get(step.result)
        on_record = case.domain.lookups.get(step.result) == LastLookup(step.name, basis, case.domain.epoch)
        if current is None or current.value != value:
            version = current.number + 1 if current else 1
            event = LookedUp(tool=step.name, result=step.result, inputs=basis, version=version, value=value)
        elif again and on_record and _needs_no_event(run, step, reply):
            return True
        else:
            event = LookedUp(tool=step.name, result=step.result, inputs=basis)
    run.record(with_tokens([event], reply))
    return True


def _needs_no_event(run: RecordingContext, step: Step, reply: Reply) -> bool:
    return step.name not in run.case.workflow.failures and not reply.usage.tokens


def _candidate(run: RecordingContext, step: Step, given: Sequence[str]) -> Basis:
    """The open version that a lookup's complaint is about: of several, the one made last."""
    names = [name for name, version in Freshness(run.plan, run).judgements(given).items() if version.is_open]
    return run.case.basis(sorted(names, key=lambda name: len(run.plan.upstream[name]))[-1:])


def _put_problems(run: RecordingContext, problems: Sequence[Problem]) -> tuple[Ref | None, list[str]]:
    """Store problems, and return their reference and the fixes that they call for."""
    shown = [{**asdict(problem), "message": storable(masked(str(problem.message)))} for problem in problems]
    return put_json(run, shown) if shown else None, sorted({problem.fix for problem in problems})


def verdict(run: RecordingContext, step: Step, basis: Basis, reply: Reply) -> Validated | ToolFailed:
    problems: Any = reply.error.problems if isinstance(reply.error, Invalid) else reply.value
    problems = (
        [] if problems is None and step.may_return_none else [problems] if isinstance(problems, Problem) else problems
    )
    if reply.error is not None and not isinstance(reply.error, Invalid):
        return failed(run, step.name, reply)
    if not isinstance(problems, list | tuple) or not all(isinstance(each, Problem) for each in problems):
        wrong = NotPerformed(f"a validator must return a list of Problem, not {problems!r:.80}", retry=False)
        return failed(run, step.name, Reply(reply.usage, error=wrong))
    ref, fixes = _put_problems(run, problems)
    return Validated(
        tool=step.name, result=step.result, version=basis[step.result], inputs=basis, problems=ref, fixes=fixes
    )


def validate(run: RecordingContext, step: Step, given: Sequence[str], *, again: bool = False) -> Calls[bool]:
    """Run a validator that needs no model, and say whether it gave a verdict. `again` is as for a lookup."""
    basis = Freshness(run.plan, run).basis(step, given)
    reply = yield from call(run, step, given)
    if reply.error is not None:
        run.read_clock()  # The wait before the next attempt starts now.
    event = verdict(run, step, basis, reply)
    if isinstance(event, ToolFailed):
        run.record(with_tokens([event], reply))
        return False
    check = Check(basis, event.fixes, event.problems)
    on_record = check == run.case.domain.results[step.result].checks.get(step.name)
    if not (again and on_record and _needs_no_event(run, step, reply)):
        run.record(with_tokens([event], reply))
    return True


def ask(run: RecordingContext, step: Step, given: Sequence[str]) -> Calls[list[CaseEvent]]:
    """Run a question's tool. Gives the events that open its Request, or that say why there is none."""
    basis = Freshness(run.plan, run).basis(step, given)
    reply = yield from call(run, step, given)
    if reply.error is not None:
        run.read_clock()
        return with_tokens([failed(run, step.name, reply)], reply)
    if reply.value is None and step.repeat:
        return [NothingProposed(tool=step.name, result=step.result, basis=basis)]
    if not isinstance(reply.value, Interaction):
        raise DomainError(f"{step.name} must return an Interaction, not {reply.value!r:.80}.")
    try:
        return with_tokens(requests.question(run.plan, run, step, basis, reply.value), reply)
    except (InvalidAnswer, LimitExceeded) as error:
        raise DomainError(f"The Interaction of {step.name} is not usable: {error}") from None
