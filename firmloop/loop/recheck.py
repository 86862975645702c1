"""Whether a Request that older code opened still holds. Workers ask after a deploy, and `replay` before one."""

from collections.abc import Collection

from firmloop.cases.errors import DomainError, InvalidAnswer
from firmloop.cases.events.requests import Requested
from firmloop.cases.state.requests import Consent, OpenRequest
from firmloop.cases.values import decode
from firmloop.ledger.payloads import ERASED
from firmloop.loop import reads
from firmloop.loop.calls import Calls
from firmloop.loop.gate import check_snapshot, without_request
from firmloop.loop.recording import RecordingContext
from firmloop.policy import requests, verification
from firmloop.policy.context import read_json
from firmloop.policy.decide import ask_policy
from firmloop.policy.decisions import Ask, CallTool
from firmloop.policy.freshness import Freshness
from firmloop.tools.errors import error_message


def why_replaced(run: RecordingContext, request: OpenRequest) -> Calls[str | None]:
    """Why today's code would not make this Request. None if it would. No lookup, model or effect is called."""
    try:
        if request.snapshot is not None:
            return (yield from why_void(run, Consent(request.snapshot, request)))
        return (yield from _why_not_asked(run, request))
    except DomainError as error:
        return error_message(error)


def why_void(run: RecordingContext, consent: Consent) -> Calls[str | None]:
    """Why an approval would not pass the gate, even if the world has stood still."""
    before = _verdicts(run)
    result = yield from check_snapshot(run, consent, read_world=False)
    if result.failed:
        tool = result.reread[-1]
        return f"{tool} now fails: {read_json(run, run.case.workflow.failures[tool].error)}"
    after = _verdicts(run)
    for tool in result.reread if result.mismatch else ():
        if tool not in before:
            return f"{tool} has not checked it before, and {describe_verdict(after[tool])}."
        if before[tool] != after[tool]:
            return f"{tool} now {describe_verdict(after[tool])}."
    return result.mismatch


def _verdicts(run: RecordingContext) -> dict[str, list[str]]:
    return {tool: check.fixes for each in run.case.domain.results.values() for tool, check in each.checks.items()}


def describe_verdict(fixes: Collection[str]) -> str:
    return f"finds a problem ({', '.join(sorted(set(fixes)))})" if fixes else "finds no problem"


def _why_not_asked(run: RecordingContext, request: OpenRequest) -> Calls[str | None]:
    plan, subject = run.plan, request.subject
    if request.purpose != "choose" and subject not in (plan.steps if request.purpose == "ask" else plan.schemas):
        return f"the domain no longer has {subject}."
    if run.case.workflow.cancelled:  # It asks for an effect's value, which only the Loop does.
        return None
    if request.purpose == "correct":  # Its validators may have changed their minds.
        for step in plan.of("validate", subject):
            check = run.case.domain.results[subject].checks.get(step.name)
            if check and not step.asks_model and Freshness(plan, run).verdict(step):
                yield from reads.validate(run, step, tuple(check.basis), again=True)
    with without_request(run):
        today = verification.verified(plan, run, ask_policy(run.adapter, run))
    if isinstance(today, CallTool) and today.mode == "choose":
        today = Ask("choose", today.tool, today.given)
    if not isinstance(today, Ask) or (today.purpose, today.subject) != (request.purpose, subject):
        return f"the next step is now to {'record more' if isinstance(today, list) else today.decided}."
    if today.purpose == "ask":
        (asked,) = yield from reads.ask(run, plan.steps[subject], today.given)
    elif today.purpose == "choose":
        (asked,) = requests.choice(plan, run, today.given)
    else:
        (asked,) = requests.correction(Freshness(plan, run), subject)
    if not isinstance(asked, Requested) or asked.request.body != request.body:
        return "the question is now another."
    users, roles = asked.request.audience.users, asked.request.audience.roles
    is_same = users == request.audience.users and {*roles, *request.escalated} == {*request.audience.roles}
    return None if is_same else "the question is now for other people."


def type_mismatch(run: RecordingContext) -> str | None:
    """A stored Result that its type no longer takes, if there is one."""
    for name, version in run.case.domain.results.items():
        body = run.read(version.value)
        if name in run.plan.schemas and version.is_usable and version.source != "effect" and body != ERASED:
            try:
                decode(name, body, run.plan.schemas[name])
            except InvalidAnswer as error:
                return f"The stored {name} no longer fits its type: {error}"
    return None
