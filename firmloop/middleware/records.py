"""A thread's calls as the ledger has them, and the ids by which they are found."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from firmloop.cases.exact_calls import shown_arguments
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.values import decode
from firmloop.integration.interrupts import is_under_way
from firmloop.integration.runs import GraphRun
from firmloop.ledger.agents import cases_between
from firmloop.ledger.ledger import Ledger
from firmloop.middleware.gates import Call
from firmloop.middleware.rules import CHECKED, OUTPUT

CALL, ANSWER = "call-", "answer-"
_DIGITS = 24
_TASK = TypeAdapter(Call)


@dataclass(frozen=True, slots=True)
class CallRecord:
    case: CaseState
    call: Call | None
    """None once the case is erased."""
    shown: dict[str, Any] | None
    """The arguments after validation and any edit, once they have been checked."""

    @property
    def has_run(self) -> bool:
        return OUTPUT in self.case.domain.results

    @property
    def is_open(self) -> bool:
        return is_under_way(self.case) and not self.case.workflow.cancelled

    @property
    def is_in_doubt(self) -> bool:
        """Whether it was sent and has no outcome. If its run was cut off, its lease may not have passed yet."""
        return self.case.workflow.claim is not None


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:_DIGITS]


def id_prefix(kind: str, agent: str, thread: str) -> str:
    """Return how the ids of a thread's calls, or of its model's answers, start. A fingerprint follows."""
    return kind + fingerprint(agent, thread)


def cases_under(ledger: Ledger, prefix: str, agent: str, **options: Any) -> list[CaseState]:
    """Return an agent's cases whose ids have this prefix. The options are those of `cases_between`."""
    found = cases_between(ledger, prefix + "0" * _DIGITS, prefix + "f" * _DIGITS, **options)
    return [case for case in found if f"{case.workflow.domain}.".startswith(f"{agent}.")]


def calls_in(
    ledger: Ledger, agent: str, run: GraphRun | None, thread: str, status: Status | None = None, but: str = ""
) -> list[CallRecord]:
    """Return the gated calls of a thread, oldest first, without the case `but`.

    A run reads a call a second time only if its case has moved on.
    """
    prefix = id_prefix(CALL, agent, thread)
    read: dict[str, CallRecord] = run.calls_read.setdefault(prefix, {}) if run else {}
    known = read.copy()  # The run's other tasks may add to it meanwhile.
    loaded = {case_id: record.case for case_id, record in known.items()}
    cases = cases_under(ledger, prefix, agent, status=status, but=but, loaded=loaded)
    new = _records(ledger, [case for case in cases if case is not loaded.get(case.id)])
    read.update(new)
    return [new.get(case.id) or known[case.id] for case in cases]


def _records(ledger: Ledger, cases: list[CaseState]) -> dict[str, CallRecord]:
    refs = {
        (case.id, name): (case.id, version.value)
        for case in cases
        for name in ("task", CHECKED)
        if (version := case.domain.results.get(name))
    }
    payloads = ledger.payloads(refs.values())
    bodies = {place: payloads[ref] for place, ref in refs.items() if ref in payloads}
    return {
        case.id: CallRecord(
            case,
            decode("task", task, _TASK) if (task := bodies.get((case.id, "task"))) else None,
            shown_arguments(json.loads(checked)) if (checked := bodies.get((case.id, CHECKED))) else None,
        )
        for case in cases
    }
