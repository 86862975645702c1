"""An agent's thread, as one step of a run sees it: whose turn it is, and which calls a new message leaves behind."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.config import get_config
from langgraph.runtime import get_runtime

from firmloop.cases.errors import NotAuthorized
from firmloop.cases.people import Actor
from firmloop.integration.identity import check_tenant, speakers_of_run, thread_id
from firmloop.integration.runs import current_run
from firmloop.integration.speakers import Speakers
from firmloop.ledger.agents import speaker_names
from firmloop.middleware import conversations
from firmloop.middleware.gatekeeper import Gatekeeper
from firmloop.middleware.gates import Turn
from firmloop.middleware.injection import AgentRun, requesters_values
from firmloop.middleware.records import CALL, CallRecord, calls_in, fingerprint, id_prefix
from firmloop.middleware.state import MODEL_CALLS, SEAL, seal, unseal


class Thread:
    def __init__(self, keeper: Gatekeeper, state: Any, config: RunnableConfig | None = None) -> None:
        self.keeper, self.state, self._fields = keeper, state, conversations.fields_of(state)
        self._runtime, self._config, self.graph_run = get_runtime(), config or get_config(), current_run()
        self.id = thread_id(self._runtime)
        info = self._runtime.execution_info
        self.namespace = info.checkpoint_ns if info else ""
        self.attempt = fingerprint(self.namespace, info and (info.node_first_attempt_time, info.node_attempt))
        """A node that is retried makes its calls again from the first."""
        self.scope = self.namespace.rpartition("|")[0]
        """Which subgraph the agent is."""
        self.checkpoint: str = self._config.get("configurable", {}).get("checkpoint_map", {}).get("", "")
        """That of the outermost graph."""
        self.messages = conversations.messages_in(state)
        self.model_calls: int = self._fields.get(MODEL_CALLS) or 0

    @cached_property
    def calls(self) -> list[CallRecord]:
        calls = calls_in(self.keeper.runtime.ledger, self.keeper.name, self.graph_run, self.id)
        for first in calls[:1]:
            check_tenant(self.keeper.identify, self._runtime, first.case.workflow.tenant)
        return calls

    def case_id(self, *parts: Any) -> str:
        return id_prefix(CALL, self.keeper.name, self.id) + fingerprint(*parts)

    def case_id_of(self, message: AIMessage, call_id: str | None) -> str:
        """Some models number their calls afresh in each message, so a call's id alone does not name it."""
        return self.case_id(message.id or self.namespace, call_id or "")

    def position(self, before: Sequence[BaseMessage], index: int) -> str | None:
        """Name a call by what was said before it, and by its place in its message."""
        inputs = conversations.up_to_last_input(before)
        if not inputs or inputs[-1].id is None:
            return None
        return fingerprint(self.scope, inputs[-1].id, conversations.without_ids(before), self.model_calls, index)

    def agent_run(self, requester: str, tools: Sequence[BaseTool] = (), *, is_async: bool = False) -> AgentRun:
        is_requesters = False
        with suppress(NotAuthorized):  # A run that only resumes need not name anyone.
            is_requesters = self.keeper.identify(self._runtime).key == Actor(requester).key
        return AgentRun(self._runtime, self._config, self.state, list(tools), is_async, is_requesters)

    def guard(self) -> None:
        """From here on, have the run refuse a gated tool that this agent reaches past the gate."""
        self.graph_run.gated_tools.update((name, self.scope) for name in self.keeper.tools)

    # Turns

    def sealed_turn(self) -> Turn | None:
        """Return the turn in the agent's state, and tell the rest of the run of it."""
        if (sealed := self._fields.get(SEAL)) is None:
            return None
        turn = unseal(sealed, self.id, self.keeper.secret, self.keeper.runtime.ledger.store_id)
        return turn and self._share(turn)

    def seal(self, turn: Turn) -> dict[str, Any]:
        return {SEAL: seal(turn, self.id, self.keeper.secret)}

    def turn(self) -> Turn:
        """Return the turn that is under way. The caller may be an approver, in whose run the model goes on."""
        with self.graph_run.lock:
            known: Turn | None = self.sealed_turn() or self.graph_run.turns.get(self.keeper.name)
            inputs = conversations.up_to_last_input(self.messages)
            return known or self._new_turn(fingerprint(self.scope, inputs[-1].id if inputs else self.namespace), [])

    def begin_turn(self) -> Turn:
        """Return the turn of an agent that is being given input. Inside another graph, that may be no person's."""
        earlier: list[str] = []
        with suppress(NotAuthorized):  # A new message is the way on from a seal that does not hold.
            if (sealed := self._fields.get(SEAL)) is not None:
                last = unseal(sealed, self.id, self.keeper.secret, self.keeper.runtime.ledger.store_id)
                earlier = last.speakers.names if last else []
        with self.graph_run.lock:
            known: Turn | None = self.graph_run.turns.get(self.keeper.name)
            if known:
                return replace(known, speakers=known.speakers.joined_by(earlier))
            # Without ids, so that the same input after a lost checkpoint is the same turn.
            said = conversations.without_ids(conversations.up_to_last_input(self.messages))
            return self._new_turn(
                fingerprint(self.scope, self.model_calls, said), earlier, sees_each_turn=not self.scope
            )

    def resume_turn(self, record: CallRecord) -> None:
        """Take the turn from a call that the run has come back to."""
        with self.graph_run.lock:
            if self.keeper.name not in self.graph_run.turns and not self.graph_run.has_input:
                turn = record.call and record.call.turn
                self._share(
                    turn or Turn("", Speakers(record.case.workflow.requester, tenant=record.case.workflow.tenant))
                )

    def _new_turn(self, turn_id: str, earlier: list[str], *, sees_each_turn: bool = False) -> Turn:
        run = self.graph_run
        recorded = [each.call.turn for each in self.calls if each.call and each.call.turn]
        earlier = [*earlier, *(each.case.workflow.requester for each in self.calls)]
        earlier += [name for turn in recorded for name in turn.speakers.names]
        same = next((turn for turn in recorded if turn.id == turn_id), None)
        if same and not run.has_input:
            return self._share(same)
        speakers = speakers_of_run(self.keeper, self._runtime, sees_each_turn=sees_each_turn).joined_by(earlier)
        if sees_each_turn and not speakers.is_known and self._is_only_speaker(speakers):
            speakers = replace(speakers, is_known=True)  # The run that took their input stopped short of the gate.
        agent_run = self.agent_run(speakers.requester)
        values, fields = requesters_values(agent_run, self.keeper.reads)
        # The calls of this very step wait beside this one.
        left_behind = [each for each in self.calls if each.call and each.call.checkpoint != self.checkpoint]
        withdrawn = same.withdrawn if same else [*run.withdrawn.get(self.keeper.name, ()), *self.withdraw(left_behind)]
        return self._share(Turn(turn_id, speakers, values if agent_run.is_requesters else {}, fields, withdrawn))

    def _is_only_speaker(self, caller: Speakers) -> bool:
        """Whether earlier runs recorded the caller, and nobody else, as having spoken in this thread."""
        if self.keeper not in self.graph_run.told or self.graph_run.caller_speaks() or caller.others:
            return False
        return speaker_names(self.keeper.runtime.ledger, caller.tenant, self.id) == [caller.requester]

    def _share(self, turn: Turn) -> Turn:
        check_tenant(self.keeper.identify, self._runtime, turn.speakers.tenant)
        self.graph_run.turns[self.keeper.name], self.graph_run.speakers = turn, turn.speakers
        return turn

    def withdraw(self, records: Sequence[CallRecord]) -> list[str]:
        if any(each.is_open for each in records):
            self.__dict__.pop("calls", None)
        return self.keeper.withdraw(records)
