"""The `generate` node: drafts, repairs and replies."""

from typing import Any

from firmloop.cases.errors import NotPerformed
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.lifecycle import Replied
from firmloop.cases.events.results import Generated, NothingProposed, Origin
from firmloop.cases.state.results import Basis, results_in
from firmloop.cases.time import span
from firmloop.cases.views import Revision
from firmloop.loop import reads
from firmloop.loop.calls import Calls, Reply
from firmloop.loop.failures import failed
from firmloop.loop.judgements import judge
from firmloop.loop.recording import RecordingContext
from firmloop.loop.run import Run
from firmloop.policy import actions, meanwhile, requests
from firmloop.policy.context import put_json, read_json
from firmloop.policy.decisions import CallTool
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Step
from firmloop.tools.inputs import OPEN_OUTCOMES


def generate(run: Run, decision: CallTool) -> Calls[None]:
    step, freshness = run.plan.steps[decision.tool], Freshness(run.plan, run)
    basis, (origin, reason) = freshness.basis(step, decision.given), _origin(freshness, step)

    def answer(run: Run, reply: Reply) -> CaseEvent:
        return failed(run, step.name, reply) if reply.error else _judgement(run, step, basis, origin, reason, reply)

    if step.asks_model:
        yield from judge(run, step, decision.given, supplied_to(run, step), answer)
    else:
        reply = yield from reads.call(run, step, decision.given)
        run.read_clock()
        run.record([answer(run, reply)])


def _origin(freshness: Freshness, step: Step) -> tuple[Origin, str | None]:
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


def supplied_to(run: RecordingContext, step: Step) -> dict[str, Any]:
    """What the Loop gives a generator, repair or reply beside Results and the model."""
    freshness = Freshness(run.plan, run)
    origin, reason = _origin(freshness, step)
    workflow, wanted, earlier = run.case.workflow, step.reads.supplied, run.case.version(step.result)
    supplied: dict[str, Any] = {"problems": requests.problems_of(freshness, step.result) if origin == "repair" else []}
    if step.kind == "say" and wanted & {"outcomes", "new_outcomes"}:
        supplied[OPEN_OUTCOMES] = meanwhile.open_outcomes(run.plan, run)
    if "intent" in wanted and workflow.pick == step.name:
        supplied["intent"] = read_json(run, workflow.intent)
    if "revision" in wanted and origin == "revision" and earlier is not None:
        supplied["revision"] = Revision(reason or "", run.adapter.decode(step.result, run.read(earlier.value)))
    return supplied


def _judgement(run: Run, step: Step, basis: Basis, origin: Origin, reason: str | None, reply: Reply) -> CaseEvent:
    if reply.value is None and step.may_return_none:
        return NothingProposed(tool=step.name, result=step.result, basis=basis)
    try:
        if reply.value is None:
            raise NotPerformed("it returned nothing")
        value = reply.value.text if step.kind == "say" and hasattr(reply.value, "response_metadata") else reply.value
        ref = run.put_payload(run.adapter.encode(step.name, value, run.limits))
    except Exception as error:  # A schema's own validators may raise anything.
        return failed(run, step.name, Reply(reply.usage, error=error))
    if step.kind == "say":
        aside = meanwhile.is_waiting(run.case)
        return Replied(tool=step.name, change_count=run.case.domain.change_count, text=ref, aside=aside)
    if origin == "repeat" and actions.is_repeat(run.case, step, ref):
        return NothingProposed(tool=step.name, result=step.result, basis=basis)
    return Generated(
        tool=step.name,
        result=step.result,
        version=run.case.next_number(step.result),
        value=ref,
        origin=origin,
        inputs=results_in(basis),
        basis=basis,
        policy=run.plan.version,
        reason=put_json(run, reason) if reason else None,
        reconsider_at=None if step.reconsider is None else run.now + span(step.reconsider),
    )
