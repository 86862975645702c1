"""Calls whose answer is a judgement: recorded before they are made, and never made again once answered."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from firmloop.cases.errors import FirmloopError, NotPerformed
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.calls import Superseded, ToolCalled
from firmloop.cases.hashing import Ref
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.calls import Lease
from firmloop.cases.values import ANY, encode, storable
from firmloop.loop import binding
from firmloop.loop.calls import Calls, Reply
from firmloop.loop.failures import failed
from firmloop.loop.leases import call_recorded, checked_draws, holds_lease, new_lease
from firmloop.loop.run import Run
from firmloop.policy.context import put_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.meanwhile import is_waiting
from firmloop.policy.plan import Step
from firmloop.tools.adapter import Bound
from firmloop.tools.usage import Usage


def judge(
    run: Run, step: Step, given: tuple[str, ...], supplied: Mapping[str, Any], answer: Callable[[Run, Reply], CaseEvent]
) -> Calls[None]:
    """Call a generator, repair, reply or validator that may take the model. `answer` makes its event."""
    model = {"model": run.services.model()} if "model" in step.reads.supplied else {}
    try:
        function = binding.bind(run, step.name, given, {**supplied, **model})
    except NotPerformed as error:
        run.record([failed(run, step.name, Reply(Usage(), error=error))])
        return

    def rests_on(run: Run) -> object:
        versions = filter(None, map(run.case.version, (step.result, *given)))
        seen = [(version.number, version.fate, version.revision) for version in versions]
        return Freshness(run.plan, run).basis(step, given), seen, step.kind == "say" and _said_to(run.case)

    yield from ask_model(run, step.name, function, rests_on, answer)


def _said_to(case: CaseState) -> object:
    """Return what a reply depends on besides its inputs: the messages, and which effect is not settled."""
    return case.domain.messages, [claim.seq for claim in case.workflow.claims], is_waiting(case)


def ask_model(
    run: Run,
    tool: str,
    function: Bound,
    rests_on: Callable[[Run], object],
    answer: Callable[[Run, Reply], CaseEvent],
    *,
    plain: bool = False,
) -> Calls[None]:
    """Record a call, make it, and record its answer.

    `rests_on` gives what the answer depends on. If that changes during the call, the answer is stored but not used.
    `plain` says that the function is no model, and so is not charged as one.
    """
    before = rests_on(run)

    def outcome(run: Run, lease: Lease, reply: Reply) -> list[CaseEvent]:
        workflow, mine = run.case.workflow, holds_lease(run, lease)
        overtaken = not mine and (
            reply.error or workflow.lease or workflow.request or workflow.consent or workflow.claim
        )
        if overtaken or workflow.cancelled or workflow.completed or rests_on(run) != before:
            event: CaseEvent = Superseded(
                tool=tool, aside=not mine, value=None if reply.error else _put_unused_answer(run, reply)
            )
        else:
            event = answer(run, reply)
        prompts = put_json(run, reply.usage.prompts) if reply.usage.prompts else None
        return [
            replace(event, call=lease.seq, decision=lease.seq, prompts=prompts, model=prompts and reply.usage.model)
        ]

    draws = [] if plain else checked_draws(run, "model_calls", Decimal(1))
    called = ToolCalled(tool=tool, draws=draws, plain=plain, **new_lease(run))
    yield from call_recorded(run, called, function, outcome)


def _put_unused_answer(run: Run, reply: Reply) -> Ref:
    try:
        return run.put_payload(encode("value", reply.value, ANY, run.limits.result_bytes, run.limits.depth))
    except FirmloopError:
        return put_json(run, storable(repr(reply.value)))
