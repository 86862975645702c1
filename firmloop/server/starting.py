"""Who may start a case on a server. Python and the CLI hold the store's credentials, and are not asked."""

from collections.abc import Collection

from firmloop.cases.errors import NotAuthorized
from firmloop.cases.people import Actor, normalize_name
from firmloop.loop.services import Services
from firmloop.server.settings import roles_setting
from firmloop.tools.adapter import Adapter

ANYONE = "anyone"


class Starters:
    """A domain's operators may start its cases. So may the roles in its `starters=`, or else in the server's."""

    def __init__(self, services: Services, roles: str | Collection[str] | None = None) -> None:
        self._services, self._default = services, roles_setting("FIRMLOOP_STARTERS", roles) or []

    def allows(self, adapter: Adapter, actor: Actor) -> bool:
        if adapter.plan.name in self._services.only_children:
            return False
        roles = [adapter.plan.operators, *self._roles(adapter)]
        return _takes_tasks(adapter) and (ANYONE in self._roles(adapter) or any(map(actor.holds, roles)))

    def check(self, domain: str | None, actor: Actor, case_id: str | None = None) -> None:
        """Raises `NotAuthorized`, unless the actor may start a case in the domain.

        If `case_id` names a case that they may read, the call is a repeat or a message. It starts nothing, and passes.
        """
        adapter = self._services.adapter(domain)
        if not _takes_tasks(adapter):
            raise NotAuthorized(f"A case of {adapter.plan.name} is started only by its agent.")
        if self.allows(adapter, actor):
            return
        stored = self._services.ledger.load_for(case_id, actor) if case_id else None
        if stored is None or not stored.case.workflow.readers.admits(actor):
            raise NotAuthorized(f"{actor.name} may not start a case of {adapter.plan.name}: {self._needs(adapter)}")

    def _roles(self, adapter: Adapter) -> Collection[str]:
        return adapter.plan.starters or self._default

    def _needs(self, adapter: Adapter) -> str:
        if adapter.plan.name in self._services.only_children:
            return "this server runs those only as children. To start them by themselves, serve that domain too."
        operators = normalize_name(adapter.plan.operators)
        if roles := self._roles(adapter):
            return f"that needs the role {' or '.join(map(repr, dict.fromkeys([*roles, operators])))}."
        return (
            f"only the role {operators!r} may. To let others, set starters= on the Domain or on expose, "
            f'or FIRMLOOP_STARTERS, to a role or to "{ANYONE}".'
        )


def _takes_tasks(adapter: Adapter) -> bool:
    return getattr(adapter, "takes_tasks", True)
