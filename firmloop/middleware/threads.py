"""An agent's thread, as the ledger knows it: the model's answers that led to the gate, and its cases."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, messages_from_dict, messages_to_dict
from langgraph.runtime import Runtime as AgentRuntime

from firmloop.cases.errors import Conflict, DomainError, InvalidAnswer, LimitExceeded, NotFound
from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState, Status
from firmloop.integration.runs import current_run
from firmloop.ledger.agents import cases_between
from firmloop.middleware import identity, outputs
from firmloop.middleware.adapter import GatedTool
from firmloop.middleware.rules import CHECKED
from firmloop.middleware.state import REQUESTER, TURN
from firmloop.runtime.runtime import Runtime

_ANSWER = "answer-"
_CALL = "call-"
_DIGITS = 24


def fingerprint(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:_DIGITS]


def call_prefix(agent: str, thread: str) -> str:
    return _CALL + fingerprint(agent, thread)


def _ids(prefix: str) -> tuple[str, str]:
    return prefix + "0" * _DIGITS, prefix + "f" * _DIGITS


def cases_of(engine: Runtime, agent: str, thread: str) -> Iterator[CaseState]:
    """A thread's calls, and the model's answers that made them."""
    for kind in (_CALL, _ANSWER):
        found = cases_between(engine.ledger, *_ids(kind + fingerprint(agent, thread)))
        yield from (case for case in found if f"{case.workflow.domain}.".startswith(f"{agent}."))


@dataclass(frozen=True, slots=True)
class Thread:
    engine: Runtime
    agent: str
    """The middleware's name, which is also the domain of the model's answers."""
    identify: identity.Identify
    runtime: AgentRuntime[Any]
    state: Any
    secret: str

    @property
    def id(self) -> str:
        info = self.runtime.execution_info
        if info is None or not info.thread_id:
            raise DomainError("A gated agent needs a checkpointer, and config={'configurable': {'thread_id': ...}}.")
        return str(info.thread_id)

    @property
    def scope(self) -> str:
        info = self.runtime.execution_info
        return info.checkpoint_ns.rpartition("|")[0] if info else ""

    def caller(self) -> Actor:
        return self.identify(self.runtime)

    def seal(self) -> list[str]:
        """The requester, for the state of an agent that is being given input."""
        caller = self.caller()
        # An agent inside another graph can be started anew in an approver's run, which is still another's errand.
        name = current_run().requester or caller.name
        return identity.sealed(name, self.id, self.secret)

    def requester(self) -> Actor:
        """Who last gave the agent input. The caller may be an approver, in whose run the model goes on to ask more."""
        if REQUESTER not in self.state:
            return self.caller()
        seal = self.state[REQUESTER]
        # A seal made with the store's id, which exports print, proves nothing. The waiting call's record does.
        if (name := current_run().requester) and seal == identity.sealed(name, self.id, self.engine.ledger.store_id):
            return Actor(name)
        return identity.unsealed(seal, self.id, self.secret)

    def case_id(self, message: AIMessage, call_id: str | None) -> str:
        """Some models number their calls afresh in each message, so a call's id alone does not name it."""
        return self._prefix + fingerprint(message.id, call_id or "")

    @property
    def _prefix(self) -> str:
        return call_prefix(self.agent, self.id)

    def _cases(self, status: Status | None = None) -> list[CaseState]:
        return cases_between(self.engine.ledger, *_ids(self._prefix), status)

    def doubts(self, domain: str) -> dict[str, list[dict[str, Any]]]:
        found = {}
        for case in self._cases():
            if case.workflow.domain == domain and case.workflow.claim and case.workflow.claim.doubted_at is not None:
                results = self.engine.get(case.id).results
                found[case.id] = [results["task"].value.arguments, results[CHECKED].value]
        return found

    def recall(self, prompt: Sequence[BaseMessage]) -> list[BaseMessage] | None:
        """The answer on record for this prompt. With none, the agent is moving on, so its open calls are withdrawn."""
        # Read first: a case that another run opens meanwhile comes after its answer, which is then found.
        waiting = self._cases(Status.WAITING)
        if (recorded := self._recorded(self._answer_id(prompt))) is None:
            for case in waiting:
                self._withdraw(case)
        return recorded

    def _withdraw(self, case: CaseState) -> None:
        adapter = self.engine._services.adapters.get(case.workflow.domain)
        if not isinstance(adapter, GatedTool) or case.workflow.claim:
            return
        if self.engine.get(case.id).results["task"].value.scope == self.scope:
            agent = Actor(self.agent, [adapter.plan.operators])
            with suppress(Conflict):
                self.engine.cancel(case.id, agent, reason="The agent went on without this call.")

    def record(self, prompt: Sequence[BaseMessage], answer: list[BaseMessage]) -> list[BaseMessage]:
        """Keep an answer, so that after a kill or a fork the same calls are made. Gives the one that was kept first."""
        case_id = self._answer_id(prompt)
        named = [each.model_copy(update={"id": each.id or f"{case_id}-{at}"}) for at, each in enumerate(answer)]
        task = {"thread": self.id, "messages": outputs.plain(messages_to_dict(named))}
        try:
            self.engine.start(task, self.requester(), case_id=case_id, domain=self.agent)
        except Conflict:
            return self._recorded(case_id) or named
        except (InvalidAnswer, LimitExceeded):
            pass  # The gate tells the model of arguments that cannot be kept.
        return named

    def _answer_id(self, prompt: Sequence[BaseMessage]) -> str:
        # Without ids, which are made anew for whatever was not yet checkpointed.
        said = [
            [(call["name"], call["args"]) for call in each.tool_calls] or each.text
            if isinstance(each, AIMessage)
            else [each.type, [{**block, "id": None} for block in each.content_blocks]]
            for each in prompt
        ]
        place = self.agent, self.id, self.scope, self.state.get(TURN, 0), self.requester().key
        # With the store's id, so that nobody can work out this one and start another domain's case under it.
        return _ANSWER + fingerprint(self.agent, self.id) + fingerprint(self.engine.ledger.store_id, place, said)

    def _recorded(self, case_id: str) -> list[BaseMessage] | None:
        try:
            task = self.engine.get(case_id).results.get("task")
        except NotFound:
            return None
        is_kept = task is not None and isinstance(task.value, dict) and "messages" in task.value
        return messages_from_dict(task.value["messages"]) if task and is_kept else None
