"""Running recorded cases against today's Policy. No lookup, model or effect is called, and nothing is written."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from firmloop.cases.errors import DomainError, NotFound, StoreError
from firmloop.cases.events import Kind, StoredEvent
from firmloop.cases.serialization import from_data
from firmloop.cases.sessions import Snapshot, Status
from firmloop.ledger.ledger import Ledger
from firmloop.operations import deploys, tombstones
from firmloop.operations.inspection import MALFORMED
from firmloop.operations.recorded import Recorded, finds, verdict
from firmloop.operations.trails import Trail, existing, pages, read_page
from firmloop.policy import budgets, gate
from firmloop.policy.decisions import CallTool, RequestApproval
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
    ledger: Ledger, adapters: Mapping[str, Adapter], case_ids: Collection[str], *, waiting: bool, limit: int
) -> Replay:
    if not adapters:
        raise DomainError("Replay needs the domains to replay against.")
    report, named = Replay(), existing(ledger, case_ids)
    unfinished = {"status <> ?": str(Status.COMPLETED) if waiting else None}
    for page in pages(ledger, named, unfinished):
        for trail in read_page(ledger, page):
            row = trail.row
            if row.domain not in adapters:
                report.unloaded[row.domain] = report.unloaded.get(row.domain, 0) + 1
            elif not row.salt:
                report.erased += 1
            else:
                _replay_case(adapters[row.domain], trail, ledger.store_id, report, history=not waiting, limit=limit)
    if report.unloaded and (named or not report.cases + report.erased):
        raise NotFound(f"The cases are of {', '.join(report.unloaded)}. Loaded: {', '.join(adapters)}.")
    report.ok = not report.differing and not report.touched
    return report


def _replay_case(adapter: Adapter, trail: Trail, store_id: str, report: Replay, *, history: bool, limit: int) -> None:
    context, difference, decided = Recorded(trail, store_id), None, ""
    for entry in _taken(context, trail):
        decided = entry.data["decided"]
        if history and difference is None:
            report.decisions += 1
            difference = _difference(adapter, context, entry)
    ended = tombstones.has_ended(context.case)
    report.cases += history or not ended
    if difference is not None:
        report.differing += 1
        report.differences += [difference][: limit - len(report.differences)]
    if not ended and (message := deploys.touch(adapter, context, decided)):
        report.touched += 1
        report.touches += [Touch(context.case.id, context.case.workflow.shown_status, message)][
            : limit - len(report.touches)
        ]


def _taken(context: Recorded, trail: Trail) -> Iterator[StoredEvent]:
    """Fold the entries, stopping just ahead of each that begins a Decision."""
    try:
        for entry in trail.entries():
            if "decided" in entry.data:
                yield entry
            context.take(entry)
    except MALFORMED:
        raise StoreError(
            f"The events of case {trail.row.id} are damaged, so it cannot be replayed. Run verify."
        ) from None


def _difference(adapter: Adapter, context: Recorded, entry: StoredEvent) -> Difference | None:
    workflow = context.case.workflow
    context.now = entry.at
    found = _compare(adapter, context, entry)
    if found and workflow.status == Status.RUNNING and entry.kind in (Kind.TOOL_FAILED, Kind.POLICY_BLOCKED):
        # These carry the time at which a call ended. The Decision came before, and a deadline may lie between.
        context.now = workflow.active_at
        found = _compare(adapter, context, entry)
    return Difference(context.case.id, entry.seq, *found) if found else None


def _compare(adapter: Adapter, context: Recorded, entry: StoredEvent) -> tuple[str, str] | None:
    recorded, decision = entry.data["decided"], adapter.decide(context)
    if (today := deploys.label(decision)) != recorded:
        why = getattr(decision, "reason", None)
        return recorded, f"{today}: {why}" if why and getattr(decision, "cause", None) == "rule" else today
    if isinstance(decision, CallTool) and decision.mode == "validate" and entry.kind == Kind.VALIDATED:
        if not adapter.plan.steps[decision.tool].asks_model:
            then, now = finds(entry.data.get("fixes", ())), verdict(adapter, context, decision.tool, decision.given)
            return None if then == now else (f"{recorded}, which {then}", f"{today}, which {now}")
    elif isinstance(decision, RequestApproval) and "snapshot" in entry.data:
        other = _other_terms(adapter, context, from_data(Snapshot, entry.data["snapshot"]))
        return None if other is None else (recorded, other)
    return None


def _other_terms(adapter: Adapter, context: Recorded, then: Snapshot) -> str | None:
    """How the same effect would be offered otherwise. A new policy version alone is no difference."""
    plan = adapter.plan
    try:
        now = gate.offer(Freshness(plan, context), plan.steps[then.tool], then.frozen).snapshot
    except DomainError as error:
        return f"stop (rule): {error}"
    if exhausted := budgets.exceeded(plan, context.case, spend=now.cost):
        return exhausted.label
    names = {"arguments": "other arguments", "rule": "another approval rule", "cost": "another cost"}
    others = [words for part, words in names.items() if getattr(now, part) != getattr(then, part)]
    return f"{RequestApproval(then.tool).label}, with {' and '.join(others)}" if others else None
