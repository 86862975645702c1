"""Which of a LangGraph server's users are believed, and what Studio's may do."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from firmloop.cases.errors import NotAuthorized
from firmloop.cases.people import Actor
from firmloop.graph.users import actor_of, is_studio
from firmloop.ledger.roles import asked_roles
from firmloop.loop.services import Services
from firmloop.server.settings import development_url, in_development

STUDIO = "studio"


def with_every_role(services: Services, name: str, tenant: str | None = None) -> Actor:
    """For someone who holds the store's credentials anyway. A rule may compute a role, so the inbox is asked."""
    plans = [adapter.plan for adapter in services.adapters.values()]
    roles = asked_roles(services.ledger)
    roles.update(plan.operators for plan in plans)
    roles.update(role for plan in plans for step in plan.steps.values() for role in step.editors)
    return Actor(name, roles, tenant=tenant)


@dataclass(frozen=True, slots=True)
class Users:
    services: Services
    studio_roles: Collection[str] | None
    """What Studio's users hold on a deployed server. With None they may do nothing."""

    def actor(self, user: Any) -> Actor:
        """Only a user that our authentication made is believed: Aegra goes on without it if it fails to load."""
        if actor := actor_of(user):
            return actor
        if not is_studio(user):
            raise NotAuthorized("Nobody is signed in. In langgraph.json, auth.path must name the server's `auth`.")
        if development_url():
            return with_every_role(self.services, STUDIO)
        if in_development():  # There, anyone who sends one header is taken for Studio.
            raise NotAuthorized("Studio has no authority on a development server that other machines can reach.")
        if self.studio_roles is None:
            raise NotAuthorized("Studio has no authority on this server. FIRMLOOP_STUDIO_ROLES grants it some.")
        return Actor(f"{STUDIO}:{user.identity}", self.studio_roles)
