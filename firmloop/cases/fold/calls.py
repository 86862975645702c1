"""Events about calls of tools and of the chooser, whatever they return."""

from firmloop.cases.events.calls import Chosen, Proposed, Recovered, ToolCalled, ToolFailed
from firmloop.cases.fold.rules import charge, drop_pick, note_failure, note_progress, on, take_lease
from firmloop.cases.sessions import CaseState


@on(ToolCalled)
def _tool_called(case: CaseState, event: ToolCalled) -> None:
    if not event.plain:
        charge(case, "model_calls", 1)
    take_lease(case, event)


@on(ToolFailed)
def _tool_failed(case: CaseState, event: ToolFailed) -> None:
    note_failure(case, event)


@on(Recovered)
def _recovered(case: CaseState, event: Recovered) -> None:
    case.workflow.crashes += 1


@on(Proposed)
def _proposed(case: CaseState, event: Proposed) -> None:
    case.workflow.proposal = event.proposal
    note_progress(case, event)


@on(Chosen)
def _chosen(case: CaseState, event: Chosen) -> None:
    workflow = case.workflow
    drop_pick(case)
    workflow.pick, workflow.intent = event.action, event.intent
    if turn := case.domain.turn:
        turn.then_reply = event.then_reply
    workflow.failures.pop(event.tool, None)
