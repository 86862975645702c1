"""Running recorded cases against today's Policy. No lookup, model or effect is called, and nothing is written."""

from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, field

from firmloop.cases.decided import Decided
from firmloop.cases.errors import DomainError, NotFound
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.calls import ToolFailed
from firmloop.cases.events.effects import PolicyBlocked
from firmloop.cases.events.lifecycle import Waiting
from firmloop.cases.events.results import Validated
from firmloop.cases.sessions import Status
from firmloop.cases.state.requests import Snapshot
from firmloop.ledger.histories import CaseFilter, CaseHistory, Scope, existing_ids, read_histories
from firmloop.ledger.ledger import Ledger
from firmloop.loop import reads
from firmloop.loop.calls import DEFAULT_TIMEOUT, Caller, Calls
from firmloop.loop.recheck import describe_verdict
from firmloop.operations import deploys
from firmloop.operations.recorded import offered_in, recorded_events
from firmloop.operations.replay_context import ReplayContext
from firmloop.policy import budgets, gate, meanwhile
from firmloop.policy.context import read_json
from firmloop.policy.decide import decide
from firmloop.policy.decisions import CallTool, Fail, RequestApproval, Wait
from firmloop.policy.freshness import Freshness
from firmloop.tools.adapter import Adapter


@dataclass(frozen=True, slots=True)
class Difference:
    """The first Decision of a case that today's Policy would not make."""

    case_id: str
    seq: int
    recorded: str
    today: str


@dataclass(frozen=True, slots=True)
class Touch:
    """What a deploy would do to a case that has not ended."""

    case_id: str
    status: Status
    message: str


@dataclass(slots=True)
class Replay:
    ok: bool = True
    cases: int = 0
    decisions: int = 0
    erased: int = 0
    """Cases that were left out, because their content is gone."""
    unloaded: dict[str, int] = field(default_factory=dict)
    """Cases that were left out, by their domain, which was not given."""
    differing: int = 0
    touched: int = 0
    differences: list[Difference] = field(default_factory=list)
    touches: list[Touch] = field(default_factory=list)

    def __bool__(self) -> bool:
        return self.ok


def replay(
    ledger: Ledger,
    adapters: Mapping[str, Adapter],
    case_ids: Collection[str],
    scope: Scope,
    *,
    waiting: bool,
    limit: int,
) -> Replay:
    if not adapters:
        raise DomainError("Replay needs the domains to replay against.")
    report, named = Replay(), existing_ids(ledger, case_ids, scope)
    wanted = CaseFilter(
        named, statuses=[each for each in Status if each != Status.COMPLETED] if waiting else (), scope=scope
    )
    with closing(Caller(ledger, DEFAULT_TIMEOUT, 1)) as caller:
        for history in read_histories(ledger, wanted):
            row = history.row
            if row.domain not in adapters:
                report.unloaded[row.domain] = report.unloaded.get(row.domain, 0) + 1
            elif not row.salt:
                report.erased += 1
            else:
                context = ReplayContext(adapters[row.domain], history, ledger.store_id)
                caller.drive(_replay_case(context, history, report, with_past=not waiting, limit=limit))
    if report.unloaded and (named or not report.cases + report.erased):
        raise NotFound(f"The cases are of {', '.join(report.unloaded)}. Loaded: {', '.join(adapters)}.")
    report.ok = not report.differing and not report.touched
    return report


def _replay_case(
    context: ReplayContext, history: CaseHistory, report: Replay, *, with_past: bool, limit: int
) -> Calls[None]:
    difference, decided = None, None
    for event in recorded_events(history, context.add_stored):
        decided = event.decided or decided
        if event.decided and with_past and difference is None:
            report.decisions += 1
            difference = yield from _difference(context, event, event.decided)
    ended = context.case.workflow.has_ended
    report.cases += with_past or not ended
    if difference is not None:
        report.differing += 1
        report.differences += [difference][: limit - len(report.differences)]
    if not ended and (message := (yield from deploys.touch(context, decided))):
        report.touched += 1
        report.touches += [Touch(context.case.id, context.case.workflow.shown_status, message)][
            : limit - len(report.touches)
        ]


def _difference(context: ReplayContext, event: CaseEvent, recorded: Decided) -> Calls[Difference | None]:
    workflow = context.case.workflow
    context.now = event.at
    found = yield from _compare(context, event, recorded)
    if found and workflow.status == Status.RUNNING and isinstance(event, ToolFailed | PolicyBlocked):
        # These carry the time at which a call ended. The Decision came before, and a deadline may lie between.
        context.now = workflow.active_at
        found = yield from _compare(context, event, recorded)
    return Difference(context.case.id, event.seq, *found) if found else None


def _compare(context: ReplayContext, event: CaseEvent, recorded: Decided) -> Calls[tuple[str, str] | None]:
    """What was recorded and what would happen today, in words, if they differ."""
    if isinstance(event, Waiting) and any(each.kind in ("suspension", "exclusive") for each in event.awaited):
        return None  # An operator or another case decided that, and no code did.
    decision = decide(context.adapter, context)
    sends = isinstance(decision, CallTool) and decision.mode in ("effect", "resend")
    if isinstance(decision, CallTool) and sends and decision.decided != recorded:
        # The effect may have been suspended or lacked its key, and the customer answered in the meantime.
        instead = meanwhile.before_stopping(context.plan, context, Wait())
        decision = instead if isinstance(instead, CallTool) else decision
    if isinstance(decision, list) or decision.decided != recorded:
        why = f": {decision.reason}" if isinstance(decision, Fail) and decision.cause in ("rule", "decision") else ""
        return str(recorded), deploys.describe(decision) + why
    if isinstance(decision, CallTool) and decision.mode == "validate" and isinstance(event, Validated):
        if not context.plan.steps[decision.tool].asks_model:
            return (yield from _other_verdict(context, event, decision))
    elif isinstance(decision, RequestApproval) and (snapshot := offered_in(event)):
        other = _other_terms(context, snapshot)
        return None if other is None else (str(recorded), other)
    return None


def _other_verdict(context: ReplayContext, event: Validated, decision: CallTool) -> Calls[tuple[str, str] | None]:
    step, then = context.plan.steps[decision.tool], event.fixes
    basis = Freshness(context.plan, context).basis(step, decision.given)
    try:
        verdict = reads.verdict(context, step, basis, (yield from reads.call(context, step, decision.given)))
    except DomainError as error:
        today = f"blocks the case: {error}"
    else:
        if isinstance(verdict, ToolFailed):
            today = f"fails: {read_json(context, verdict.error)}"
        elif verdict.fixes != then:
            today = describe_verdict(verdict.fixes)
        else:
            return None
    return f"{decision.decided}, which {describe_verdict(then)}", f"{decision.decided}, which {today}"


def _other_terms(context: ReplayContext, then: Snapshot) -> str | None:
    """How the same effect would be offered otherwise. A new policy version alone is no difference."""
    plan = context.plan
    try:
        now = gate.offer(Freshness(plan, context), plan.steps[then.tool], then.as_of).snapshot
    except DomainError as error:
        return f"stop (rule): {error}"
    if exhausted := budgets.exceeded(plan, context.case, spend=now.cost):
        return str(exhausted.decided)
    names = {"arguments": "other arguments", "rule": "another approval rule", "cost": "another cost"}
    names |= {"waits_for": "other signals", "not_before": "another time", "exclusive": "another exclusive key"}
    others = [words for part, words in names.items() if getattr(now, part) != getattr(then, part)]
    return f"{RequestApproval(then.tool).decided}, with {' and '.join(others)}" if others else None
