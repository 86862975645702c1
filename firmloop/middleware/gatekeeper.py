"""What the middleware and the wrapped tools of one gate share."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from firmloop.cases.errors import Conflict
from firmloop.cases.people import Actor
from firmloop.cases.sessions import Status
from firmloop.integration.identity import Identify
from firmloop.integration.run_starts import RunStart
from firmloop.integration.runs import GraphRun
from firmloop.ledger.agents import note_speaker, shared_secret
from firmloop.middleware.adapter import ToolDomain
from firmloop.middleware.records import CALL, CallRecord, calls_in, id_prefix
from firmloop.middleware.state import SEAL
from firmloop.runtime.runtime import Runtime

_WITHDRAWN = "The conversation went on, so the call was withdrawn. If it is still wanted, you may ask for it again."


class GateRuntime(Runtime):
    """Its inbox leaves out the store's other domains, whose Requests it could not answer."""

    def _inbox_domains(self) -> Collection[str]:
        return self._loaded().keys()


class Gatekeeper:
    def __init__(
        self, name: str, tools: Mapping[str, ToolDomain], identify: Identify, open_runtime: Callable[[], Runtime]
    ) -> None:
        self.name, self.tools, self.identify = name, tools, identify
        self.reads = {path for domain in tools.values() for path in domain.gate.reads or ()}
        self._open, self._opening = open_runtime, threading.Lock()
        self._runtime: Runtime | None = None

    @property
    def runtime(self) -> Runtime:
        with self._opening:
            self._runtime = self._runtime or self._open()
            return self._runtime

    @cached_property
    def secret(self) -> str:
        """The key of the seals in agents' states."""
        return shared_secret(self.runtime.ledger, "requester seal")

    def has_case(self, thread: str, case_id: str) -> bool:
        return case_id.startswith(id_prefix(CALL, self.name, thread))

    def note_run(self, run: GraphRun, start: RunStart, caller: Actor) -> None:
        """Do the part of `begin_turn` that needs no state. A crash or other middleware may keep input from that."""

        def waiting() -> list[CallRecord]:
            calls = calls_in(self.runtime.ledger, self.name, run, str(run.thread), Status.WAITING)
            return [each for each in calls if each.case.workflow.tenant == caller.tenant]

        if run.caller_speaks(lambda: [each.case for each in waiting()]):
            note_speaker(self.runtime.ledger, caller.tenant, str(run.thread), caller.name)
        if run.has_input and SEAL not in start.graph.channels:
            run.withdrawn[self.name] = self.withdraw(waiting())

    def withdraw(self, records: Sequence[CallRecord]) -> list[str]:
        """Cancel the open calls that the agent has gone on without. Return the cases that had a Request open."""
        withdrawn = []
        for record in records:
            workflow, domain = record.case.workflow, self.tools.get(record.call.tool if record.call else "")
            # A call that is running, or that an operator has been asked about, is settled as it is.
            is_being_settled = workflow.claim is not None and (workflow.lease or workflow.request)
            if domain and record.is_open and not is_being_settled:
                with suppress(Conflict):
                    agent = Actor(self.name, [domain.plan.operators], tenant=workflow.tenant)
                    self.runtime.cancel(record.case.id, agent, reason=_WITHDRAWN)
                    withdrawn += [record.case.id] if workflow.request else []
        return withdrawn

    def close(self) -> None:
        with self._opening:
            if self._runtime is not None:
                self._runtime.close()
            self._runtime = None

    def __deepcopy__(self, memo: object) -> "Gatekeeper":
        """A copy of a wrapped tool stays behind the same gate."""
        return self
