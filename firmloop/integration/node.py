"""A whole Domain as one node of a user's graph."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.runtime import Runtime, get_runtime

from firmloop.cases.errors import DomainError, InvalidAnswer, NotAuthorized
from firmloop.cases.people import Actor, checked_case_id
from firmloop.cases.sessions import ENDED, CaseState
from firmloop.cases.tenants import scoped_id, split_prefix
from firmloop.cases.values import as_json
from firmloop.graph.display import portable
from firmloop.integration.identity import Identify, check_tenant, speakers_of_run, thread_id, with_all_speakers
from firmloop.integration.interrupts import CaseInGraph, Loop, OtherCases, Steps, arun_steps, run_steps, start_for
from firmloop.integration.run_starts import RunStart
from firmloop.integration.runs import GraphRun, current_run, watch_runs
from firmloop.integration.speakers import Speakers
from firmloop.ledger.agents import cases_of_thread, note_speaker, paused_threads
from firmloop.loop.services import Services

OfState = Callable[[Any], Any]


class DomainNode:
    def __init__(
        self,
        services: Services,
        loop: Loop,
        domain: str | None,
        task: OfState,
        case_id: OfState,
        into: str,
        identify: Identify,
    ) -> None:
        for name, given in (("task", task), ("case_id", case_id)):
            if not callable(given):
                raise DomainError(f"{name}= takes a function of the graph's state, not {given!r:.80}.")
        if not isinstance(into, str) or not into:
            raise DomainError(f"into= takes the name of a field of the graph's state, not {into!r:.80}.")
        self._services, self._loop, self._plan = services, loop, services.adapter(domain).plan
        self._task, self._case_id, self._into, self.identify = task, case_id, into, identify
        watch_runs(self)

    def runnable(self) -> Runnable[Any, dict[str, Any]]:
        return RunnableLambda(self._run, self._arun, name=self._plan.name)

    def has_case(self, thread: str, case_id: str) -> bool:
        ledger = self._services.ledger
        return not ledger.database.closed and thread in dict(paused_threads(ledger, case_id))

    def note_run(self, run: GraphRun, start: RunStart, caller: Actor) -> None:
        ledger, thread = self._services.ledger, str(run.thread)

        def waiting() -> list[CaseState]:
            stored = map(ledger.load, cases_of_thread(ledger, thread))
            return [each.case for each in stored if each and each.case.workflow.status not in ENDED]

        if not ledger.database.closed and run.caller_speaks(waiting):
            note_speaker(ledger, caller.tenant, thread, caller.name)

    def _run(self, state: Any) -> Any:
        return run_steps(lambda: self._loop, self._steps(state))

    async def _arun(self, state: Any) -> Any:
        return await arun_steps(lambda: self._loop, self._steps(state))

    def _steps(self, state: Any) -> Steps[dict[str, Any]]:
        case_id, graph_run = self._stored_id(checked_case_id(self._case_id(state), InvalidAnswer)), current_run()
        case = CaseInGraph(self._services, self, self.identify, case_id, takes_other_acts=True)
        stored = self._services.ledger.load(case_id)
        if stored:
            check_tenant(self.identify, get_runtime(), stored.case.workflow.tenant)
        if stored and not graph_run.has_input and self.has_case(case.thread, case_id):
            graph_run.speakers = graph_run.speakers or _speakers_of(stored.case)
            others = [each for each in cases_of_thread(self._services.ledger, case.thread) if each != case_id]
            yield from case.take_answers(
                OtherCases(others, [] if graph_run.names_checkpoint and case.is_outermost else others)
            )
        else:
            yield from self._start(case, state, stored.case if stored else None)
        run = case.run
        assert run is not None
        if not hasattr(run, "adapter") and run.refusal:
            raise run.refusal
        if case.refusal or run.case.workflow.status not in ENDED:
            case.pause()
        ended = run.view()
        results = {name: as_json(result.stored) for name, result in ended.results.items()}
        outcome = {"case_id": ended.id, "status": str(ended.status), "reason": ended.reason, "results": results}
        return {self._into: portable(outcome)}

    def _stored_id(self, case_id: str) -> str:
        """Find the tenant's case of this id. A run that resumes may name nobody, so its thread is asked first."""
        runtime = get_runtime()
        paused_for = [] if current_run().has_input else cases_of_thread(self._services.ledger, thread_id(runtime))
        known = next((each for each in paused_for if case_id in (each, split_prefix(each)[1])), None)
        return known or scoped_id(case_id, speakers_of_run(self, runtime).tenant)

    def _start(self, case: CaseInGraph, state: Any, existing: CaseState | None) -> Steps[None]:
        """Start the case, or find it again. One with another task, or of another person's, is a `Conflict`."""
        runtime = get_runtime()
        speakers = current_run().speakers = speakers_of_run(self, runtime)
        if existing is None:
            self._check_starter(speakers.actor, runtime)
            speakers = with_all_speakers(speakers, self, self._services.ledger, runtime)
        elif self.has_case(case.thread, case.case_id):
            speakers = _speakers_of(existing)  # Anyone who may run the thread may come back to its case.
        start = replace(start_for(speakers, self._task(state), self._plan.name), unless_started=False)
        yield (run := case.next_run([start], speakers.actor))
        if run.refusal:
            raise run.refusal
        case.note_thread()
        yield case.next_run()  # A decision that came before the note told this thread nothing.

    def _check_starter(self, actor: Actor, runtime: Runtime[Any]) -> None:
        roles = self._plan.starters
        may_start = not roles or "anyone" in roles or any(map(actor.holds, [*roles, self._plan.operators]))
        if runtime.server_info is not None and not may_start:
            raise NotAuthorized(f"{actor.name} may not start a case of {self._plan.name}: see its starters=.")


def _speakers_of(case: CaseState) -> Speakers:
    workflow = case.workflow
    return Speakers(workflow.requester, [], workflow.excluded, not workflow.requester_unknown, workflow.tenant)
