"""In a conversation, what cannot be done becomes an outcome for the reply to explain, and the case goes on."""

from firmloop.cases.events import CaseEvent
from firmloop.cases.events.results import Closed
from firmloop.cases.events.turns import ApprovalDropped, ToolSkipped
from firmloop.cases.hashing import Ref
from firmloop.cases.projections import arguments_view
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.calls import Failure
from firmloop.cases.state.requests import Snapshot
from firmloop.policy import authority, keys, requests, versions
from firmloop.policy.context import CaseContext, put_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import CHOOSER, Plan, Step

# An exception's text may hold addresses, queries or other people's data, so only the audit has it.
_NOT_UNDERSTOOD = "The request could not be understood."
_NOT_DRAFTED = "It could not be drafted."
_NOT_CHECKED = "It could not be checked."
_NOT_LOOKED_UP = "It could not be looked up."
_NOT_CARRIED_OUT = "It could not be carried out."


def _applies(plan: Plan, case: CaseState) -> bool:
    return plan.answers_messages and case.domain.turn is not None and not case.workflow.cancelled


def after_last_attempt(plan: Plan, context: CaseContext) -> list[CaseEvent]:
    """Make the events that let a turn go on after a tool has failed for good. There are none if it cannot."""
    if not _applies(plan, context.case):
        return []
    for tool, failure in context.case.workflow.failures.items():
        step = plan.steps.get(tool)
        if step is None or failure.retry_at is not None:
            continue
        if events := (_effect_failed if step.effect else _tool_failed)(plan, context, step, failure):
            return events
    return []


def _effect_failed(plan: Plan, context: CaseContext, step: Step, failure: Failure) -> list[CaseEvent]:
    consent = context.case.workflow.consent
    if consent is None or consent.snapshot.tool != step.name:
        return []
    return drop_approved(plan, context, consent.snapshot, failure.error, refused=failure.refused)


def drop_approved(
    plan: Plan, context: CaseContext, snapshot: Snapshot, error: Ref, *, refused: bool = False
) -> list[CaseEvent]:
    """Make the events that end an approved effect as `failed`. What else it rests on, such as a login, stays."""
    dropped = ApprovalDropped(tool=snapshot.tool, fate="failed", reason=error, new_key=keys.renewed(context))
    reason = error if refused else put_json(context, _NOT_CARRIED_OUT)
    step = plan.steps.get(snapshot.tool)
    closed = versions.close(context.case, plan.proposals_for(step) if step else [], "failed", reason, snapshot.tool)
    if closed:
        return [dropped, *closed]
    arguments = put_json(context, arguments_view(snapshot.arguments, context.read))
    return [dropped, _without_version(snapshot.result, arguments, snapshot.tool, reason)]


def _tool_failed(plan: Plan, context: CaseContext, step: Step, failure: Failure) -> list[CaseEvent]:
    case, skipped = context.case, ToolSkipped(tool=step.name)
    if step.kind == "generate":
        version = case.version(step.result)
        if not step.redrafts or (version and version.revision):
            return []
        return [skipped, _without_value(context, step.result, _NOT_DRAFTED)]
    if step.kind not in ("lookup", "validate", "repair"):
        return []
    # A check that breaks on a draft, as a lookup does on an id that the model made up, fails only that draft.
    behind = Freshness(plan, context).judgements(step.reads.results)
    drafts = [name for name, version in behind.items() if version.is_open and plan.redrafts(name)]
    if not drafts:
        return _lookup_failed(plan, context, step, failure) if step.kind == "lookup" else []
    name = max(drafts, key=lambda name: len(plan.upstream[name]))
    events: list[CaseEvent] = [skipped]
    if consent := case.workflow.consent:
        if name not in consent.snapshot.results:
            return []
        events.append(ApprovalDropped(tool=consent.snapshot.tool, fate="failed", reason=failure.error))
    return [*events, *versions.close(case, [name], "failed", put_json(context, _NOT_CHECKED), None)]


def _lookup_failed(plan: Plan, context: CaseContext, step: Step, failure: Failure) -> list[CaseEvent]:
    """Make the events for a turn that must do without a Result. If every reply needs it, the case fails instead."""
    freshness, consent = Freshness(plan, context), context.case.workflow.consent

    def rests_on_it(names: tuple[str, ...]) -> bool:
        return step.result in freshness.dependencies_of(names)

    if all(rests_on_it(say.needs) for say in plan.of("say")):
        return []
    events = [
        ToolSkipped(tool=step.name, unavailable=step.result),
        _without_value(context, step.result, _NOT_LOOKED_UP),
    ]
    if consent and (effect := plan.steps.get(consent.snapshot.tool)) and rests_on_it(effect.watches):
        events += drop_approved(plan, context, consent.snapshot, failure.error)
    return events


def instead_of_choice(plan: Plan, context: CaseContext) -> list[CaseEvent]:
    """Make the events that let a turn go on without a chooser that gave up, since a customer knows no tool's name."""
    if not _applies(plan, context.case):
        return []
    return [ToolSkipped(tool=CHOOSER), _without_value(context, CHOOSER, _NOT_UNDERSTOOD)]


def _without_value(context: CaseContext, result: str, reason: str) -> Closed:
    return _without_version(result, put_json(context, None), None, put_json(context, reason))


def _without_version(result: str, value: Ref, tool: str | None, reason: Ref) -> Closed:
    return Closed(result=result, version=0, value=value, fate="failed", tool=tool, reason=reason)


def instead_of_correction(freshness: Freshness, name: str) -> list[CaseEvent]:
    """Make the events that close a draft which only the customer could correct, since that would take a form."""
    plan, context, case = freshness.plan, freshness.context, freshness.case
    version = case.domain.results[name]
    is_customers = authority.correctors(plan, case, name) == authority.requester(case)
    if not _applies(plan, case) or version.source != "generated" or not is_customers:
        return []
    reason = put_json(context, "; ".join(map(str, requests.problems_of(freshness, name))))
    # The same generator would only make the same mistake again. A customer who asked for changes told it more.
    knows_more = version.feedback is not None and plan.redrafts(name)
    skipped = [ToolSkipped(tool=version.tool)] if version.tool and not knows_more else []
    return [*skipped, *versions.close(case, [name], "failed", reason, None)]
