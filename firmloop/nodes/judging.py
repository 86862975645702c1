"""Steps whose answer is a judgement: recorded before they are asked for, and never asked for again."""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import Any

from firmloop.cases.errors import FirmloopError, NotPerformed
from firmloop.cases.events import Kind, NewEvent
from firmloop.cases.sessions import Basis, Lease, results_in
from firmloop.cases.time import span
from firmloop.cases.values import ANY, encode, storable
from firmloop.cases.views import Revision
from firmloop.loop.calls import Reply, Work
from firmloop.loop.failures import failed
from firmloop.loop.leases import affordable, call_recorded, holds, leased
from firmloop.loop.run import Run
from firmloop.nodes.reading import verdict
from firmloop.policy import requests
from firmloop.policy.context import put_json, read_json
from firmloop.policy.decisions import CallTool
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Step
from firmloop.tools.adapter import Bound
from firmloop.tools.usage import Usage


def judge(run: Run, decision: CallTool) -> Work[None]:
    """Generate, repair, reply, or validate with a model."""
    step, freshness = run.plan.steps[decision.tool], Freshness(run.plan, run)
    basis, (origin, reason) = freshness.basis(step, decision.given), _origin(freshness, step)
    try:
        function = run.adapter.bind(run, step.name, decision.given, _supplied(run, freshness, step, origin, reason))
    except NotPerformed as error:
        run.record([failed(run, step.name, Reply(Usage(), error=error))])
        return

    def answer(run: Run, reply: Reply) -> NewEvent:
        if step.kind == "validate":
            return verdict(run, step, basis, reply)
        return failed(run, step.name, reply) if reply.error else _judgement(run, step, basis, origin, reason, reply)

    def rests_on(run: Run) -> object:
        versions = filter(None, map(run.case.version, (step.result, *decision.given)))
        seen = [(version.number, version.fate, version.revision) for version in versions]
        return (
            Freshness(run.plan, run).basis(step, decision.given),
            seen,
            step.kind == "say" and run.case.domain.messages,
        )

    yield from ask_model(run, step.name, function, step.timeout, rests_on, answer)


def ask_model(
    run: Run,
    tool: str,
    function: Bound,
    timeout: timedelta | None,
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
    yield from call_recorded(run, called, function, timeout, outcome)


def _kept(run: Run, reply: Reply) -> dict[str, str]:
    try:
        return {"value": run.put_payload(encode("value", reply.value, ANY, run.limits.result_bytes, run.limits.depth))}
    except FirmloopError:
        return {"value": put_json(run, storable(repr(reply.value)))}


def _origin(freshness: Freshness, step: Step) -> tuple[str, str | None]:
    """How a new version relates to the one before it, and why it replaces that."""
    earlier = freshness.case.version(step.result)
    if step.kind == "repair":
        return "repair", "; ".join(map(str, requests.problems_of(freshness, step.result)))
    if earlier is None or step.kind != "generate":
        return "original", None
    if earlier.revision is not None:
        return "revision", read_json(freshness.context, earlier.revision)
    if source := freshness.stale_because(step.result):
        return "revision", f"Its input {source} changed."
    return "repeat", None


def _supplied(run: Run, freshness: Freshness, step: Step, origin: str, reason: str | None) -> dict[str, Any]:
    workflow, wanted, earlier = run.case.workflow, step.reads.supplied, run.case.version(step.result)
    supplied: dict[str, Any] = {"problems": requests.problems_of(freshness, step.result) if origin == "repair" else []}
    if "model" in wanted:
        supplied["model"] = run.services.model()
    if "intent" in wanted and workflow.pick == step.name:
        supplied["intent"] = read_json(run, workflow.intent)
    if "revision" in wanted and origin == "revision" and earlier is not None:
        supplied["revision"] = Revision(reason or "", run.adapter.decode(step.result, run.read(earlier.value)))
    return supplied


def _judgement(run: Run, step: Step, basis: Basis, origin: str, reason: str | None, reply: Reply) -> NewEvent:
    data: dict[str, Any] = {"tool": step.name, "result": step.result, "basis": basis}
    if reply.value is None and step.may_return_none:
        return NewEvent(Kind.NOTHING_PROPOSED, data)
    try:
        if reply.value is None:
            raise NotPerformed("it returned nothing")
        value = reply.value.text if step.kind == "say" and hasattr(reply.value, "response_metadata") else reply.value
        ref = run.put_payload(run.adapter.encode(step.name, value, run.limits))
    except Exception as error:  # A schema's own validators may raise anything.
        return failed(run, step.name, Reply(reply.usage, error=error))
    if step.kind == "say":
        return NewEvent(Kind.REPLIED, {"tool": step.name, "news": run.case.domain.news}, {"text": ref})
    version = run.case.next_number(step.result)
    data |= {"inputs": results_in(basis), "version": version, "origin": origin, "policy": run.plan.version}
    if step.reconsider is not None:
        data["reconsider_at"] = run.now + span(step.reconsider)
    return NewEvent(Kind.GENERATED, data, {"value": ref, **({"reason": put_json(run, reason)} if reason else {})})
