"""The model's answers that led to the gate. After a kill or in a replay they are used again, so the calls are too."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from langchain.agents.middleware.types import ModelRequest, ModelResponse
from langchain.agents.structured_output import OutputToolBinding, ToolStrategy
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, messages_from_dict, messages_to_dict

from firmloop.cases.errors import Conflict, InvalidAnswer, LimitExceeded, NotFound
from firmloop.cases.sessions import Status
from firmloop.middleware import conversations, outputs
from firmloop.middleware.records import ANSWER, calls_in, fingerprint, id_prefix
from firmloop.middleware.threads import Thread


def recall(thread: Thread, request: ModelRequest[Any], case_id: str) -> ModelResponse[Any] | None:
    """Return the answer on record for this prompt. With none, the agent moves on, so its open calls are withdrawn."""
    # Read first: a case that another run opens meanwhile comes after its answer, which is then found.
    waiting = calls_in(thread.keeper.runtime.ledger, thread.keeper.name, thread.graph_run, thread.id, Status.WAITING)
    if (recorded := _recorded(thread, case_id)) is None:
        thread.withdraw([each for each in waiting if each.call and each.call.scope == thread.scope])
        return None
    return _response(recorded, request)


def record(
    thread: Thread, request: ModelRequest[Any], case_id: str, response: ModelResponse[Any]
) -> ModelResponse[Any]:
    """Keep an answer that calls a gated tool. Return the one that was kept first."""
    called = {call["name"] for each in response.result if isinstance(each, AIMessage) for call in each.tool_calls}
    if called.isdisjoint(thread.keeper.tools):
        return response
    named = [each.model_copy(update={"id": each.id or f"{case_id}-{at}"}) for at, each in enumerate(response.result)]
    # As text, so that the keys of the arguments keep their order.
    task = {"thread": thread.id, "json": outputs.as_text(messages_to_dict(named))}
    try:
        thread.keeper.runtime.start(task, thread.turn().speakers.actor, case_id=case_id, domain=thread.keeper.name)
    except Conflict:
        if first := _recorded(thread, case_id):
            return _response(first, request)
    except (InvalidAnswer, LimitExceeded):
        pass  # The gate tells the model of arguments that cannot be kept.
    return replace(response, result=named)


def case_id_for(thread: Thread, prompt: Sequence[BaseMessage]) -> str:
    """Return the id under which the answer to this prompt is recorded."""
    # With the secret, so that nobody can work out this id and start another domain's case under it.
    place = thread.keeper.secret, thread.scope, thread.model_calls, conversations.without_ids(prompt)
    return id_prefix(ANSWER, thread.keeper.name, thread.id) + fingerprint(*place)


def _recorded(thread: Thread, case_id: str) -> list[BaseMessage] | None:
    try:
        task = thread.keeper.runtime.get(case_id).results["task"].value
    except NotFound:
        return None
    return messages_from_dict(json.loads(task["json"])) if isinstance(task, dict) else None


def _response(messages: list[BaseMessage], request: ModelRequest[Any]) -> ModelResponse[Any]:
    """An answer may give the agent's structured output beside its gated call."""
    if request.response_format is not None:
        specs = {spec.name: spec for spec in ToolStrategy(request.response_format.schema).schema_specs}
        calls = {call["id"]: call for each in messages if isinstance(each, AIMessage) for call in each.tool_calls}
        for each in messages:
            if isinstance(each, ToolMessage) and each.name in specs and each.status != "error":
                try:
                    binding = OutputToolBinding.from_schema_spec(specs[each.name])
                    return ModelResponse(messages, binding.parse(calls[each.tool_call_id]["args"]))
                except ValueError:
                    break  # The messages tell the model what was wrong with it.
    return ModelResponse(messages)
