"""The `validate` node: checks a Result or, after a deploy, the open Request or an approval that waits."""

from firmloop.cases.events.requests import Rechecked
from firmloop.cases.state.requests import Consent, OpenRequest
from firmloop.loop import reads
from firmloop.loop.calls import Calls
from firmloop.loop.judgements import judge
from firmloop.loop.recheck import why_replaced, why_void
from firmloop.loop.run import Run
from firmloop.policy import gate, requests
from firmloop.policy.decisions import CallTool
from firmloop.policy.freshness import Freshness


def validate(run: Run, decision: CallTool) -> Calls[None]:
    if decision.mode == "recheck" and (request := run.case.workflow.request):
        yield from _recheck(run, request)
    elif decision.mode == "recheck" and (consent := run.case.workflow.consent):
        yield from _recheck_approval(run, consent)
    elif (step := run.plan.steps[decision.tool]).asks_model:
        basis = Freshness(run.plan, run).basis(step, decision.given)
        yield from judge(run, step, decision.given, {}, lambda run, reply: reads.verdict(run, step, basis, reply))
    else:
        yield from reads.validate(run, step, decision.given)


def _recheck(run: Run, request: OpenRequest) -> Calls[None]:
    if why := (yield from why_replaced(run, request)):
        run.record(requests.withdraw(run, f"It does not hold under the code that is now deployed: {why}"))
    else:
        run.record([Rechecked(request=request.id, decision=request.seq)])


def _recheck_approval(run: Run, consent: Consent) -> Calls[None]:
    why = yield from why_void(run, consent)
    run.record([gate.blocked(run, consent.snapshot.tool, "deploy", why) if why else Rechecked()])
