"""Events about child cases."""

from firmloop.cases.events.children import ChildrenCancelled, ChildrenEnded, ChildrenListed, ChildrenStarted, TurnTaken
from firmloop.cases.fold.rules import charge, drop_pick, new_version, note_progress, on
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.children import ChildGroup
from firmloop.cases.state.results import Version


@on(ChildrenListed)
def _listed(case: CaseState, event: ChildrenListed) -> None:
    case.workflow.children[event.result] = ChildGroup(
        event.tool,
        event.domain,
        event.total,
        event.concurrency,
        event.tasks,
        event.inputs,
        event.sources,
        event.spend_limit,
        event.shared,
    )
    for name in event.sources:
        case.domain.results[name].reconsider_at = None
    drop_pick(case)
    note_progress(case, event)


@on(ChildrenStarted)
def _started(case: CaseState, event: ChildrenStarted) -> None:
    case.workflow.children[event.result].started = event.up_to
    note_progress(case, event)


@on(ChildrenCancelled)
def _cancelled(case: CaseState, event: ChildrenCancelled) -> None:
    case.workflow.children[event.result].cancelled = event.up_to
    note_progress(case, event)


@on(ChildrenEnded)
def _ended(case: CaseState, event: ChildrenEnded) -> None:
    group = case.workflow.children[event.result]
    group.ended, group.statuses = True, event.statuses
    if event.spend:
        charge(case, "spend", event.spend)
    if event.value:
        new_version(case, event.result, Version(1, event.value, "children", event.tool, group.inputs))
    case.domain.epoch += 1  # The children have changed the world.
    case.domain.change_count += 1


@on(TurnTaken)
def _turn_taken(case: CaseState, event: TurnTaken) -> None:
    case.workflow.turn = event.turn
