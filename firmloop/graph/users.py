"""Actors as a LangGraph server carries them, from its authentication into a run."""

from typing import Any

from langgraph_sdk import Auth

from firmloop.cases.people import Actor

_ACTOR = "firmloop_actor"


def user_of(actor: Actor) -> dict[str, Any]:
    # A server compares identities exactly, and Firmloop without regard to case.
    return {"identity": actor.key, "display_name": actor.name, _ACTOR: [actor.name, *sorted(actor.roles)]}


def actor_of(user: Any) -> Actor | None:
    """None unless `user_of` made this user."""
    carried = getattr(user, _ACTOR, None)
    return Actor(carried[0], carried[1:]) if carried else None


def is_studio(user: Any) -> bool:
    return isinstance(user, Auth.types.StudioUser) or getattr(user, "kind", None) == "StudioUser"
