"""Child cases: their list, what they inherit, and what their parent may do while they run."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from firmloop.cases.budgets import amount
from firmloop.cases.errors import Conflict, InvalidAnswer, LimitExceeded
from firmloop.cases.events import CaseEvent
from firmloop.cases.events.children import ChildrenListed
from firmloop.cases.events.lifecycle import Blocked, Cancelled, Retried, Started, Waiting, WoundUp
from firmloop.cases.fold.rules import inherit_edits
from firmloop.cases.people import LONGEST_NAME, as_name, checked_name
from firmloop.cases.queues import CHILD_ID, child_id, group_id
from firmloop.cases.sessions import Awaited, CaseState
from firmloop.cases.state.calls import Draw
from firmloop.cases.state.children import ChildGroup, Parent, SharedLimit
from firmloop.cases.state.results import Version
from firmloop.cases.time import in_words
from firmloop.cases.values import Schema, as_json, encode, write
from firmloop.policy import budgets, gate, requests, versions
from firmloop.policy.context import CaseContext, put_json, read_json
from firmloop.policy.decisions import Fail, Wait
from firmloop.policy.freshness import Freshness
from firmloop.policy.plan import Plan, Step

MOST_CHILDREN = 100_000
Lineage = Iterable[tuple[Parent, CaseState]]


def listed(freshness: Freshness, step: Step, given: Iterable[str], found: Any, schema: Schema) -> list[CaseEvent]:
    """Make the events for what a tool listed. Like an effect, that uses up the judgements that it was made from."""
    plan, context, case = freshness.plan, freshness.context, freshness.case
    assert step.children is not None
    tasks, inputs = _checked_tasks(context, step.result, found, schema), case.basis(given)
    if len(body := write([*tasks.items()])) > context.limits.result_bytes:
        raise LimitExceeded(f"The children's tasks are larger than the limit of {context.limits.result_bytes:,} bytes.")
    event = ChildrenListed(
        tool=step.name,
        result=step.result,
        domain=step.children.domain,
        total=len(tasks),
        concurrency=step.children.concurrency,
        tasks=context.put_payload(body),
        inputs=inputs,
        sources=sorted(plan.upstream[step.result] & case.domain.results.keys()),
        spend_limit=None if plan.budget.spend is None else amount("spend=", plan.budget.spend),
        shared=budgets.shared_limits(plan.budget),
    )
    return [event, *versions.close(case, freshness.judgements(inputs), "done", None, step.name)]


def _checked_tasks(context: CaseContext, result: str, found: Any, schema: Schema) -> dict[str, Any]:
    if not isinstance(found, Mapping):
        raise InvalidAnswer(f"It must return a dict from each child's key to its task, not {found!r:.80}.")
    if len(found) > MOST_CHILDREN:
        raise LimitExceeded(f"It listed {len(found):,} children, and a case can have {MOST_CHILDREN:,} for a Result.")
    tasks, limits = dict[str, Any](), context.limits
    for given, task in found.items():
        key = checked_name("A child's key", as_name(given))
        if key in tasks or CHILD_ID.search(key):
            raise InvalidAnswer(f"The key {key!r:.80} {'is given twice' if key in tasks else 'may not hold /~'}.")
        if len(child_id(context.case.id, result, key)) > LONGEST_NAME:
            raise InvalidAnswer(f"With the key {key!r:.80}, a child's id would be over {LONGEST_NAME} characters.")
        tasks[key] = as_json(encode(f"{result}[{key!r}]", task, schema, limits.input_bytes, limits.depth))
    return tasks


def forgotten(plan: Plan, case: CaseState) -> str | None:
    """Name a Result whose children were started, and for which the domain no longer has a `children` tool."""
    return next((result for result in case.workflow.children if not plan.of("children", result)), None)


def may_repeat(plan: Plan, context: CaseContext, step: Step) -> Fail | None:
    """Stop a step that may redo what was done under a name that the domain has dropped, until an operator retries."""
    earlier = forgotten(plan, context.case)
    if earlier is None and step.children and (run := gate.forgotten_run(plan, context)):
        earlier = run.snapshot.result
    if earlier is None:
        return None
    reason = (
        f"{step.name} may repeat what was done for {earlier}, which the domain no longer makes in that way. "
        "If a deploy renamed it, restore the name or cancel the case. An operator's retry goes on regardless."
    )
    told = next((each for each in context.events(Blocked) if read_json(context, each.reason) == reason), None)
    return None if told and context.events(Retried, since=told.seq) else Fail("rule", reason)


def wait_for(result: str, group: ChildGroup) -> Wait:
    cases = "case" if group.total == 1 else f"{group.total:,} cases"
    return Wait(f"It waits for the {cases} in {result} to end.", awaited=(Awaited("children", result),))


def parent_for(case: CaseState, result: str, position: int) -> Parent:
    workflow = case.workflow
    domains = [workflow.domain, *(workflow.parent.domains if workflow.parent else ())]
    return Parent(case.id, result, position, workflow.children[result].concurrency, domains)


def with_inheritance(started: Started, parent: CaseState, group: ChildGroup) -> Started:
    """Keep those who had a hand in the parent's list from approving a child, as they could not in the parent."""
    task = Version(1, started.task, "task")
    for name in group.sources:
        inherit_edits(task, parent.domain.results[name])
    return replace(
        started,
        excluded=sorted({*parent.workflow.excluded, *task.authors}),
        requester_unknown=parent.workflow.requester_unknown,
        authors=task.authors,
        edited_by_requester=task.edited_by_requester,
    )


def wait_for_turn(parent: Parent) -> Wait:
    reason = f"It waits its turn: its parent runs {parent.concurrency} of its children at once."
    return Wait(reason, awaited=(Awaited("turn", parent.result),))


def check_list_unchanged(case: CaseState, name: str) -> None:
    for result, group in case.workflow.children.items():
        if name in group.sources:
            raise Conflict(f"{name} cannot be changed: the cases in {result} were started from it.")


def cancellation(context: CaseContext, by: str | None, reason: str) -> list[CaseEvent]:
    """Make the events that cancel a child for its parent. They need no domain. What is left falls to a worker."""
    workflow = context.case.workflow
    if workflow.cancelled or workflow.has_ended:
        return []
    why = f"Its parent was cancelled: {reason}"
    events = [
        *([] if workflow.claim else requests.withdraw(context, why)),
        Cancelled(reason=put_json(context, why), actor=by),
    ]
    if workflow.lease:  # The process that holds it goes on from here.
        return events
    unsettled = workflow.claim or workflow.late_successes or workflow.contradiction
    has_more_to_do = unsettled or workflow.compensable or workflow.unfinished_children
    return [*events, Waiting(until=context.now) if has_more_to_do else WoundUp()]


def spend_draws(lineage: Lineage, cost: Decimal) -> list[Draw]:
    """List what a child's effect takes from the spend that each of its ancestors has left."""
    draws = []
    for link, ancestor in lineage:
        group = ancestor.workflow.children.get(link.result)
        limit = budgets.limit_of(ancestor, "spend", group.spend_limit) if group and not group.ended else None
        if limit is not None:
            left = max(limit - ancestor.workflow.used.get("spend", 0), Decimal(0))
            draws.append(Draw(f"{group_id(link.case, link.result)}/spend", cost, left))
    return draws


def inherited_limits(lineage: Lineage) -> list[SharedLimit]:
    """List the shared budgets of a child's ancestors, each as it was raised for that ancestor."""
    return [
        budgets.raised_in(ancestor, shared)
        for link, ancestor in lineage
        if (group := ancestor.workflow.children.get(link.result))
        for shared in group.shared
    ]


def past_deadline(context: CaseContext, lineage: Lineage) -> Fail | None:
    """Stop a child once an ancestor's deadline has passed. One that was cancelled may still compensate."""
    for link, ancestor in () if context.case.workflow.cancelled else lineage:
        deadline_at = ancestor.workflow.deadline_at
        if deadline_at is not None and context.now >= deadline_at and not ancestor.workflow.cancelled:
            passed = f"The deadline of its parent {link.case} passed at {in_words(deadline_at)}."
            return Fail("budget", f"{passed} {budgets.RAISE_PARENTS}")
    return None
