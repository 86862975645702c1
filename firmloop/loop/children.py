"""A parent's work on its children: listing, starting and cancelling them, and taking their results."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

from firmloop.cases.commands import Start
from firmloop.cases.errors import DomainError, FirmloopError, NotPerformed, StoreError
from firmloop.cases.events.children import ChildrenCancelled, ChildrenEnded, ChildrenStarted
from firmloop.cases.events.lifecycle import Cancelled
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Actor
from firmloop.cases.projections import reason_view, shown_refs
from firmloop.cases.queues import child_id, group_id
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.children import ChildGroup
from firmloop.cases.values import as_json, decode, write
from firmloop.cases.views import Child
from firmloop.ledger import children as table
from firmloop.ledger.ledger import Ledger, SequenceConflict
from firmloop.ledger.payloads import ERASED
from firmloop.loop import reads
from firmloop.loop.calls import Calls
from firmloop.loop.failures import failed
from firmloop.loop.leases import with_tokens
from firmloop.loop.lineage import ancestors
from firmloop.loop.run import Reloaded, Run
from firmloop.loop.stops import record_stop
from firmloop.policy import children, commands
from firmloop.policy.context import Interruption, read_json
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Step
from firmloop.tools.adapter import Adapter

_STARTED_AT_ONCE = 100


def list_children(run: Run, step: Step, given: Sequence[str]) -> Calls[None]:
    """Call the tool that lists children. Every task is checked before any child starts."""
    assert step.children is not None
    schema = _adapter(run, step.children.domain).plan.schemas["task"]
    reply = yield from reads.call(run, step, given)
    run.read_clock()
    if reply.error is None:
        try:
            events = children.listed(Freshness(run.plan, run), step, given, reply.value, schema)
        except (StoreError, Interruption):
            raise
        except Exception as error:  # A schema's own validators may raise anything.
            reply = replace(reply, error=NotPerformed(str(error), retry=False))
    run.record(with_tokens(events if reply.error is None else [failed(run, step.name, reply)], reply))


def _adapter(run: Run, domain: str) -> Adapter:
    if domain not in run.services.adapters:
        raise DomainError(f"Its children are of the domain {domain!r}, which is not loaded.")
    return run.services.adapters[domain]


def advance(run: Run) -> bool:
    """Do what a parent can do about its children now. False if it can only wait."""
    if (result := run.case.workflow.unfinished_children) is None:
        return False
    group = run.case.workflow.children[result]
    run.begin(None)
    if not run.case.workflow.cancelled and group.started < group.total:
        _start(run, result, group)
    elif run.case.workflow.cancelled and group.cancelled < group.started:
        _cancel_next(run, result, group)
    else:
        return table.seal(run.services.ledger, group_id(run.case_id, result)) and _collect(run, result, group)
    return True


def _start(run: Run, result: str, group: ChildGroup) -> None:
    """Start the children in batches. Each is one transaction with the parent's own record of it."""
    run.commit()
    tasks, adapter = read_json(run, group.tasks), _adapter(run, group.domain)
    while (first := group.started) < group.total:
        run.read_clock()
        entries = enumerate(tasks[first : first + _STARTED_AT_ONCE], first + 1)
        batch = [_new_child(run, adapter, result, position, *entry) for position, entry in entries]
        seq = run.case.seq
        run.begin(None)
        run.record([ChildrenStarted(tool=group.tool, result=result, up_to=first + len(batch))])
        try:
            with run.services.ledger.database.transaction() as transaction:
                written = [(each, each.write(transaction)) for each in (run, *batch)]
        except SequenceConflict:
            run.rewind()
            if run.case.seq == seq:
                raise DomainError(f"An id that is kept for the cases in {result} is in use already.") from None
            raise Reloaded from None
        for each, events in written:
            each.announce(events)


def _new_child(run: Run, adapter: Adapter, result: str, position: int, key: str, task: Any) -> Run:
    """Stage a child that waits for its first turn."""
    services, plan, workflow = run.services, adapter.plan, run.case.workflow
    requester, parent = (
        Actor(workflow.requester, tenant=workflow.tenant),
        children.parent_for(run.case, result, position),
    )
    child = Run(services, child_id(run.case_id, result, key), new=True)
    child.load()
    try:
        start = Start(decode("task", write(task), plan.schemas["task"]), parent=parent)
        (started,) = commands.start(plan, child, start, requester)
    except FirmloopError as error:
        raise DomainError(f"The child {key!r:.80} cannot be started: {error}") from None
    started = children.with_inheritance(started, run.case, workflow.children[result])
    child.record([replace(started, code=services.code_versions.own(plan.name))])
    child.begin(None)
    record_stop(child, children.wait_for_turn(parent))
    return child


def _cancel_next(run: Run, result: str, group: ChildGroup) -> None:
    run.commit()
    page, why = table.unended(run.services.ledger, group_id(run.case_id, result), group.cancelled), _cancellation(run)
    for _, case_id in page:
        child = Run(run.services, case_id)
        child.load()
        child.hold(lambda child: child.record(children.cancellation(child, *why)))
        with suppress(Reloaded):
            child.commit()
    run.read_clock()
    run.record([ChildrenCancelled(tool=group.tool, result=result, up_to=page[-1][0] if page else group.started)])


def _cancellation(run: Run) -> tuple[str | None, str]:
    """Return who cancelled a case, and why."""
    (event,) = run.events(Cancelled)
    return event.actor, read_json(run, event.reason)


def follow_cancellation(run: Run) -> bool:
    """Cancel a child whose ancestor was cancelled, if that has yet to be passed on. Say whether it was."""
    if run.case.workflow.parent is None or run.case.workflow.cancelled:
        return False
    for link, ancestor in ancestors(run):
        if ancestor.workflow.cancelled and ancestor.workflow.unfinished_children == link.result:
            (cancelled := Run(run.services, ancestor.id)).load()
            run.begin(None)
            run.record(children.cancellation(run, *_cancellation(cancelled)))
            return True
    return False


def _collect(run: Run, result: str, group: ChildGroup) -> bool:
    """Record how the children ended. False if late news has set one going again."""
    ledger, prefix = run.services.ledger, child_id(run.case_id, result, "")
    found, statuses, spend, size = dict[str, Child](), Counter[str](), Decimal(0), 0
    for page in table.pages(ledger, group_id(run.case_id, result), group.started):
        if not all(child.workflow.has_ended for child in page):
            return False
        statuses.update(str(child.workflow.status) for child in page)
        spend += sum(child.workflow.used.get("spend", 0) for child in page)
        if not run.case.workflow.cancelled:
            views, page_size = _views(ledger, page)
            found |= {view.case_id.removeprefix(prefix): view for view in views}
            if (size := size + page_size) > run.limits.case_bytes:
                raise DomainError(
                    f"The children's Results are larger than a case's limit of {run.limits.case_bytes:,} bytes."
                )
    value = None if run.case.workflow.cancelled else run.put_payload(write(found))
    run.read_clock()
    run.record([ChildrenEnded(tool=group.tool, result=result, statuses=dict(statuses), spend=spend, value=value)])
    return True


def _views(ledger: Ledger, page: list[CaseState]) -> tuple[list[Child], int]:
    """Return how each child ended, and the size of that in bytes."""
    bodies = ledger.payloads((child.id, ref) for child in page for ref in shown_refs(child))

    def read(child: CaseState, ref: Ref) -> bytes:
        return bodies.get((child.id, ref), ERASED)

    views = [
        Child(
            child.id,
            child.workflow.status,
            reason_view(child, partial(read, child)),
            {name: as_json(read(child, version.value)) for name, version in child.domain.results.items()},
        )
        for child in page
    ]
    return views, sum(map(len, bodies.values()))
