"""What the middleware keeps in the agent's state. Answers are never among it."""

from typing import Annotated, Any, NotRequired

from langchain.agents.middleware.types import AgentState, PrivateStateAttr

REQUESTER, TURN = "firmloop_requester", "firmloop_turn"


class GatedState(AgentState[Any]):
    firmloop_requester: NotRequired[Annotated[list[str], PrivateStateAttr]]
    firmloop_turn: NotRequired[Annotated[int, PrivateStateAttr]]
    """How often the model has answered. Messages cannot tell, since they may be trimmed."""
