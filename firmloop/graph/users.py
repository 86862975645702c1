"""Actors as a LangGraph server carries them, from its authentication into a run."""

from collections.abc import Mapping
from typing import Any

from langgraph_sdk import Auth

from firmloop.cases.people import Actor

_ACTOR, _ALIASES, _POSSIBLE = "firmloop_actor", "firmloop_aliases", "firmloop_possible_names"
_TENANT = "firmloop_tenant"


def user_of(actor: Actor) -> dict[str, Any]:
    # A server compares identities exactly, and Firmloop without regard to case.
    carried = {_ACTOR: [actor.name, *sorted(actor.roles)], _ALIASES: sorted(actor.aliases), _TENANT: actor.tenant}
    return {
        "identity": actor.scoped_key,
        "display_name": actor.name,
        **carried,
        _POSSIBLE: sorted(actor.possible_names),
    }


def actor_of(user: Any) -> Actor | None:
    """None unless `user_of` made this user."""
    if not (carried := getattr(user, _ACTOR, None)):
        return None
    aliases, possible_names = getattr(user, _ALIASES, ()), getattr(user, _POSSIBLE, ())
    return Actor(
        carried[0], carried[1:], tenant=getattr(user, _TENANT, None), aliases=aliases, possible_names=possible_names
    )


def actor_from_context(context: Any) -> Actor | None:
    actor = context.get("actor") if isinstance(context, Mapping) else getattr(context, "actor", None)
    if isinstance(actor, Mapping):
        return Actor(actor.get("name", ""), actor.get("roles", ()), tenant=actor.get("tenant"))
    return actor if isinstance(actor, Actor) else None


def is_studio(user: Any) -> bool:
    return isinstance(user, Auth.types.StudioUser) or getattr(user, "kind", None) == "StudioUser"
