"""What operators do to a store, as methods. None of it needs LangGraph."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, BinaryIO

from firmloop.cases.people import Actor, checked_actor, checked_name, tenant_name
from firmloop.cases.suspensions import Suspension
from firmloop.ledger.histories import Scope
from firmloop.ledger.ledger import Ledger
from firmloop.loop.code_versions import domains_read_by
from firmloop.operations.export import Exported, export
from firmloop.operations.heads import GivenHeads, write_heads
from firmloop.operations.removal import Pruning, erase, prune
from firmloop.operations.suspensions import affecting, suspend
from firmloop.operations.verify import LISTED, Verification, verify
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain
from firmloop.tools.registry import Registry

if TYPE_CHECKING:
    from firmloop.operations.replay import Replay


class Operations:
    """Each reads the store a page at a time, and is safe beside running workers.

    `tenant` keeps one to that tenant's cases. `erase` and `prune` always keep to those of their actor's tenant.
    """

    ledger: Ledger

    def verify(
        self, *case_ids: str, heads: GivenHeads = None, limit: int = LISTED, tenant: str | None = None
    ) -> Verification:
        """Check each chain, each payload, and that what is stored follows from the events. By default, every case.

        Args:
            heads: Hashes that were kept elsewhere. Only they show that a whole case, or the end of one, is gone.
            limit: The most findings to list. All are counted.
        """
        return verify(self.ledger, case_ids, heads, limit, Scope(tenant_name(tenant)))

    def write_heads(self, file: BinaryIO, *, tenant: str | None = None) -> int:
        """Write each case's latest hash, to be kept out of the reach of whoever can write to the database."""
        return write_heads(self.ledger, file, Scope(tenant_name(tenant)))

    def export(
        self,
        file: BinaryIO,
        *case_ids: str,
        domain: str | None = None,
        content: bool = True,
        tenant: str | None = None,
        by: Actor | None = None,
    ) -> Exported:
        """Write cases as JSON Lines, for `verify_export`. Without `content`, only the chains are written.

        Args:
            by: Write only what this actor may read. `tenant` is then theirs.
        """
        scope = Scope(tenant_name(tenant)) if by is None else self._scope_of(by)
        return export(self.ledger, file, case_ids, _name(domain), scope, content=content)

    def replay(
        self,
        *case_ids: str,
        domains: Collection[Domain | Adapter] = (),
        waiting: bool = False,
        limit: int = LISTED,
        tenant: str | None = None,
    ) -> "Replay":
        """Run recorded cases against today's Policy, calling no lookup, model or effect.

        Args:
            domains: What is about to be deployed. By default a Runtime's own.
            waiting: Leave out the past, and only say which unfinished cases would be affected.
        """
        from firmloop.operations.replay import replay  # It brings in the engine, which plain reading can do without.

        given = [Registry(each) if isinstance(each, Domain) else each for each in domains]
        adapters = {adapter.plan.name: adapter for adapter in given} or self._loaded()
        return replay(self.ledger, adapters, case_ids, Scope(tenant_name(tenant)), waiting=waiting, limit=limit)

    def erase(self, *case_ids: str, by: Actor, reason: str | None = None) -> int:
        """Delete the content of cases that have ended, for good. Returns how many had not been erased before.

        Args:
            reason: It stays in the chain, so give a ticket's number and nothing personal.
        """
        return erase(self.ledger, case_ids, by, reason)

    def prune(
        self,
        older_than: timedelta,
        by: Actor,
        *,
        domain: str | None = None,
        reason: str | None = None,
        heads: GivenHeads = None,
        dry_run: bool = False,
    ) -> Pruning:
        """Reduce each case that ended this long ago, verifies and owes nothing to a tombstone that keeps its id used.

        Args:
            heads: As for `verify`. Events from before the audit key was set verify only with them.
        """
        return prune(self.ledger, older_than, by, domain=_name(domain), reason=reason, heads=heads, dry_run=dry_run)

    def suspend(
        self, by: Actor, *, reason: str, domain: str | Domain | None = None, tool: str | None = None
    ) -> list[Suspension]:
        """Stop effects from being sent, in every process: one tool's, a domain's, or by default all that `by` operates.

        An operator with no tenant suspends every tenant. Approvals are kept, and their time stands still.
        """
        return suspend(self.ledger, self._loaded(), by, reason, domain, tool)

    def suspensions(
        self,
        *,
        by: Actor | None = None,
        domain: str | Domain | None = None,
        tool: str | None = None,
        lifted: bool = False,
    ) -> list[Suspension]:
        """List the suspensions that affect an actor's tenant, a domain or a tool. `lifted` adds those of the past."""
        return affecting(self.ledger, self._loaded(), by, domain, tool, with_lifted=lifted)

    def _scope_of(self, reader: Actor) -> Scope:
        return Scope(checked_actor(reader).tenant or "", reader, self._domains_read_by(reader))

    def _domains_read_by(self, actor: Actor) -> list[str]:
        return domains_read_by(self.ledger, self._loaded(), actor)

    def _loaded(self) -> Mapping[str, Adapter]:
        return {}


def _name(domain: str | None) -> str | None:
    return None if domain is None else checked_name("A domain's name", domain)
