"""Erasing a case's content, and pruning cases that ended long ago. Each is recorded in the case's own chain."""

from collections import Counter
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache, partial

from firmloop.cases.errors import Conflict, InvalidAnswer, NotAuthorized, StoreError
from firmloop.cases.events import StoredEvent
from firmloop.cases.events.lifecycle import Erased
from firmloop.cases.events.stored import KEYED, link
from firmloop.cases.fold import apply_stored
from firmloop.cases.people import Actor, checked_actor, checked_name
from firmloop.cases.sessions import ENDED, CaseState, Status
from firmloop.cases.time import span
from firmloop.ledger.commits import Commit
from firmloop.ledger.histories import CaseFilter, Scope, existing_ids, id_pages, read_page
from firmloop.ledger.ledger import Ledger
from firmloop.ledger.removal import commit_removals, with_undelivered_events
from firmloop.ledger.threads import delete_checkpoints
from firmloop.operations import tombstones
from firmloop.operations.heads import GivenHeads, load_heads
from firmloop.operations.verify import inspect, keys_of

_BATCH = 250


@dataclass(slots=True)
class Pruning:
    pruned: int = 0
    events: int = 0
    kept: dict[str, int] = field(default_factory=dict)
    """How many cases were old enough but stay, by the reason."""


def erase(ledger: Ledger, case_ids: Collection[str], by: Actor, reason: str | None) -> int:
    if not (named := sorted(existing_ids(ledger, case_ids, Scope.of_tenant(checked_actor(by))))):
        raise InvalidAnswer("Name the cases to erase.")
    erased, count, together = _erased(by, reason), 0, set(named)
    for case_id in named:  # A refusal should come before anything is gone.
        _check_parent(ledger, _erasable(ledger, case_id, by), together)
    try:
        for start in range(0, len(named), _BATCH):
            batch = named[start : start + _BATCH]
            while cases := [case for each in batch if not (case := _erasable(ledger, each, by)).workflow.erased]:
                commits = [_erasure(ledger, case, erased) for case in cases]
                count += len(commit_removals(ledger, commits, with_events=False))
            # Also for those that were erased before: a client of the graph may have written a checkpoint since.
            delete_checkpoints(ledger, batch)
    finally:
        ledger.database.scrub()
    return count


def _erasable(ledger: Ledger, case_id: str, by: Actor) -> CaseState:
    stored = ledger.load(case_id)
    assert stored is not None  # Not even pruning removes a case's row.
    case, workflow = stored.case, stored.case.workflow
    if not by.holds(workflow.operators):
        raise NotAuthorized(f"{by.name} may not erase case {case_id}: that needs the role {workflow.operators!r}.")
    if case.head.startswith(KEYED) and ledger.audit_key is None:
        raise StoreError(f"The audit chain of case {case_id} is keyed. Set FIRMLOOP_AUDIT_KEY to add to it.")
    if case.workflow.has_ended:
        return case
    if workflow.claim is not None:
        raise Conflict(f"Case {case_id} has an effect whose outcome is not settled. Settle that, then erase it.")
    if workflow.cancelled:
        raise Conflict(f"Case {case_id} has a compensation or child cases to finish. Erase it after that.")
    raise Conflict(
        f"Case {case_id} is {workflow.status}, and only a case that has ended can be erased. Cancel it first."
    )


def _check_parent(ledger: Ledger, case: CaseState, together: Collection[str]) -> None:
    parent = case.workflow.parent
    if (
        parent
        and parent.case not in together
        and (stored := ledger.load(parent.case))
        and not stored.case.workflow.erased
    ):
        raise Conflict(
            f"The task and Results of case {case.id} are in its parent, {parent.case}, too. Erase that with it."
        )


def _has_ended(ledger: Ledger, case_id: str) -> bool:
    stored = ledger.load(case_id)
    return stored is None or stored.case.workflow.has_ended


def prune(
    ledger: Ledger,
    older_than: timedelta,
    by: Actor,
    *,
    domain: str | None,
    reason: str | None,
    heads: GivenHeads,
    dry_run: bool,
) -> Pruning:
    if not isinstance(older_than, timedelta) or older_than < timedelta(0):
        raise InvalidAnswer(f"older_than= must be a timedelta that is not negative, not {older_than!r:.80}.")
    erased, cutoff, keys = _erased(by, reason), ledger.now() - span(older_than), keys_of(ledger)
    # Blocked cases are only counted: the first release left rejected cases so, and they should not stay unnoticed.
    candidates = CaseFilter(
        domain=domain,
        statuses=(*ENDED, Status.BLOCKED),
        started_by=cutoff,
        without_pruned=True,
        scope=Scope.of_tenant(by),
    )
    done, kept, roles = Pruning(), Counter[str](), set[str]()
    has_ended = lru_cache(partial(_has_ended, ledger))
    with closing(load_heads(heads)) as kept_heads:
        for page in id_pages(ledger, candidates):
            unsent = with_undelivered_events(ledger, page)
            commits = []
            for history in read_page(ledger, page):
                inspection, finding = inspect(history, keys, kept_heads)
                case = inspection.case
                if finding is not None:
                    kept["do not verify"] += 1  # Pruning would destroy the evidence.
                elif case.workflow.active_at > cutoff or inspection.pruned:
                    continue
                elif case.workflow.status == Status.BLOCKED:
                    kept["are blocked, and must be cancelled first"] += 1
                elif not by.holds(case.workflow.operators):
                    kept["need another role"] += 1
                    roles.add(case.workflow.operators)
                elif not case.workflow.has_ended:
                    kept["have an outcome, a compensation or child cases to finish"] += 1
                elif case.workflow.parent and not has_ended(case.workflow.parent.case):
                    kept["have a parent that has not ended"] += 1
                elif case.id in unsent:
                    kept["have notifications to deliver"] += 1
                else:
                    commits.append(_erasure(ledger, case, tombstones.as_tombstone(erased, case)))
            removed = commits if dry_run else _prune(ledger, commits)
            kept["changed meanwhile"] += len(commits) - len(removed)
            done.pruned += len(removed)
            done.events += sum(commit.case.seq - 1 for commit in removed)
    done.kept = dict(+kept)
    if roles and not done.pruned:
        raise NotAuthorized(f"{by.name} may not prune the cases that are due: that needs the role {min(roles)!r}.")
    if done.pruned and not dry_run:
        ledger.database.scrub()
    return done


def _erased(by: Actor, reason: str | None) -> Erased:
    roles = sorted(checked_actor(by).roles)
    return Erased(roles=roles, reason=None if reason is None else checked_name("A reason", reason), actor=by.name)


def _prune(ledger: Ledger, commits: list[Commit]) -> list[Commit]:
    # First, since nothing comes back to a pruned case. A checkpoint is only a copy, so a case that stays loses nothing.
    delete_checkpoints(ledger, [commit.case.id for commit in commits])
    return commit_removals(ledger, commits, with_events=True)


def _erasure(ledger: Ledger, case: CaseState, erased: Erased) -> Commit:
    erased = erased.placed(case.seq + 1, ledger.now(), case.seq + 1)
    row = StoredEvent.of(erased)
    row.hash = link(case.id, case.head, row, ledger.audit_key)
    case = tombstones.state_before(case.id, erased) if erased.pruned else case
    apply_stored(case, row)
    return Commit(case, "", [row], {}, None, None)
