"""Calls whose answer is a judgement: recorded before they are made, and never made again once answered."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from firmloop.cases.errors import FirmloopError, NotPerformed
from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.sessions import Lease
from firmloop.cases.values import ANY, encode, storable
from firmloop.loop import binding
from firmloop.loop.calls import Reply, Work
from firmloop.loop.failures import failed
from firmloop.loop.leases import affordable, call_recorded, holds, leased
from firmloop.loop.run import Run
from firmloop.policy.context import put_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Step
from firmloop.tools.adapter import Bound
from firmloop.tools.usage import Usage


def judge(
    run: Run, step: Step, given: tuple[str, ...], supplied: Mapping[str, Any], answer: Callable[[Run, Reply], NewEvent]
) -> Work[None]:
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
        return Freshness(run.plan, run).basis(step, given), seen, step.kind == "say" and run.case.domain.messages

    yield from ask_model(run, step.name, function, rests_on, answer)


def ask_model(
    run: Run,
    tool: str,
    function: Bound,
    rests_on: Callable[[Run], object],
    answer: Callable[[Run, Reply], NewEvent],
) -> Work[None]:
    """`rests_on` gives what the answer depends on. If that moves during the call, the answer is kept but not used."""
    before = rests_on(run)

    def outcome(run: Run, lease: Lease, reply: Reply) -> list[NewEvent]:
        workflow, mine = run.case.workflow, holds(run, lease)
        overtaken = not mine and (
            reply.error or workflow.lease or workflow.request or workflow.consent or workflow.claim
        )
        if overtaken or workflow.cancelled or workflow.completed or rests_on(run) != before:
            content = {} if reply.error else _kept(run, reply)
            event = NewEvent(Kind.SUPERSEDED, {"tool": tool, "aside": not mine}, content)
        else:
            event = answer(run, reply)
        event.data["call"], event.decision = lease.seq, lease.seq
        if reply.usage.prompts:
            event.data["model"], event.content["prompts"] = reply.usage.model, put_json(run, reply.usage.prompts)
        return [event]

    called = leased(run, Kind.TOOL_CALLED, tool, affordable(run, "model_calls", Decimal(1)))
    yield from call_recorded(run, called, function, outcome)


def _kept(run: Run, reply: Reply) -> dict[str, str]:
    try:
        return {"value": run.put_payload(encode("value", reply.value, ANY, run.limits.result_bytes, run.limits.depth))}
    except FirmloopError:
        return {"value": put_json(run, storable(repr(reply.value)))}
