"""Events about signals."""

from firmloop.cases.events.signals import SignalExpired, Signalled
from firmloop.cases.fold.rules import drop_consent, new_version, on, renew_turn_budget
from firmloop.cases.people import normalize_name
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.results import Version


@on(Signalled)
def _signalled(case: CaseState, event: Signalled) -> None:
    workflow = case.workflow
    version = Version(event.version, event.value, "signal", writer=event.actor and normalize_name(event.actor))
    new_version(case, event.result, version)
    workflow.signal_deadlines.pop(event.result, None)
    case.domain.change_count += 1
    workflow.awaits_message = False
    renew_turn_budget(case)
    if workflow.consent and not workflow.claim and event.result in workflow.consent.snapshot.results:
        drop_consent(case)


@on(SignalExpired)
def _signal_expired(case: CaseState, event: SignalExpired) -> None:
    case.workflow.expired_signal = event.result
