"""What the gate keeps in an agent's state. Answers are never among it."""

import hmac
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware.types import AgentState, PrivateStateAttr
from pydantic import TypeAdapter

from firmloop.cases.errors import NotAuthorized
from firmloop.middleware.gates import Turn

SEAL, MODEL_CALLS, SENT_BACK = "firmloop_requester", "firmloop_turn", "firmloop_sent_back"
_TURN = TypeAdapter(Turn)


class GatedState(AgentState[Any]):
    firmloop_requester: NotRequired[Annotated[list[str], PrivateStateAttr]]
    """The turn that is under way, sealed: clients can write the state, and so could shed their own name."""
    firmloop_turn: NotRequired[Annotated[int, PrivateStateAttr]]
    """How often the model has answered. Messages cannot tell, since they may be trimmed."""
    firmloop_sent_back: NotRequired[Annotated[int, PrivateStateAttr]]
    """That count, when the agent was last kept from ending before the model had heard an outcome."""


def seal(turn: Turn, thread: str, secret: str) -> list[str]:
    name, text = turn.speakers.requester, _TURN.dump_json(turn).decode()
    return [name, _signature(secret, name, thread, text), text]


def unseal(sealed: Any, thread: str, secret: str, store_id: str) -> Turn | None:
    """Return the turn, or None for a seal of the first release. Its key was the store's id, so it proves nothing."""
    match sealed:
        case [str(name), str(signature), str(text)] if _is_signed(signature, secret, name, thread, text):
            return _TURN.validate_json(text)
        case [str(name), str(signature)] if _is_signed(signature, store_id, name, thread):
            return None
    raise NotAuthorized("The requester in the agent's state was not set on this thread. Send a new message.")


def _signature(key: str, *parts: str) -> str:
    return hmac.digest(key.encode(), "\n".join(parts).encode(errors="backslashreplace"), "sha256").hex()


def _is_signed(signature: str, key: str, *parts: str) -> bool:
    return hmac.compare_digest(ascii(signature), ascii(_signature(key, *parts)))
