"""Listing and counting Requests, cases and effects."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any, Protocol, Unpack, get_args

from firmloop.cases.errors import InvalidAnswer, NotAuthorized, NotFound
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Actor, checked_actor, checked_case_id, checked_name
from firmloop.cases.projections import (
    Read,
    arguments_view,
    case_view,
    label_refs,
    labels_view,
    request_refs,
    request_view,
    shown_refs,
)
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.state.requests import RequestKind
from firmloop.cases.tenants import scoped_id
from firmloop.cases.time import instant, moment, span
from firmloop.cases.values import as_json
from firmloop.cases.views import Case, Effect, Request
from firmloop.ledger import children, lists
from firmloop.ledger.commits import sort_cost
from firmloop.ledger.histories import Scope
from firmloop.ledger.payloads import ERASED
from firmloop.ledger.search import Hit, Order, Search
from firmloop.operations.operations import Operations
from firmloop.policy import authority
from firmloop.policy.requests import case_of, seq_of
from firmloop.runtime import filters
from firmloop.runtime.filters import CaseFilters, EffectFilters, InboxFilters

_SORTS: dict[str, tuple[Order, bool]] = {
    "newest": ("started", True),
    "oldest": ("started", False),
    "urgent": ("urgency", False),
    "cost": ("cost", True),
}
"""Each order, and whether it descends."""
_LARGEST_PAGE = 500


class Place(Protocol):
    """Where a page of an inbox ended: its last Request will do."""

    @property
    def expires_at(self) -> datetime | None: ...

    @property
    def case_id(self) -> str: ...

    @property
    def cost(self) -> Decimal | None: ...


class Listings(Operations):
    """With `by`, a list holds only what that actor may read."""

    def inbox(
        self,
        actor: Actor,
        limit: int = 50,
        *,
        after: Place | None = None,
        sort: str = "urgent",
        **wanted: Unpack[InboxFilters],
    ) -> list[Request]:
        """List the Requests that wait for an actor.

        Args:
            sort: `urgent` (unknown outcomes, then the soonest to expire), `cost` (the highest first), or the `newest`
                or `oldest` case first.
        """
        sort = filters.one_of("an order", sort, _SORTS)
        search = self._inbox_search(actor, wanted, sort)
        if after is None or _SORTS[sort][0] == "started":
            place = None if after is None else self._place_of(after.case_id, actor)
        else:
            urgency = instant(after.expires_at) if after.expires_at else 0
            place = Hit(urgency if sort == "urgent" else sort_cost(after.cost or Decimal(0)), after.case_id)
        asked = (
            (case, request)
            for _, case in self._found(search, place, limit, Scope.of_tenant(actor))
            if (request := case.workflow.request)
            and authority.awaits(request, actor)
            and not actor.is_among(request.relieved)
        )
        found = list(islice(asked, max(limit, 0)))
        read = self._fetch(
            {(case.id, ref) for case, request in found for ref in request_refs(request) | label_refs(case)}
        )
        return [self._with_bulk_rule(request_view(case, request, read(case.id))) for case, request in found]

    def count_inbox(self, actor: Actor, **wanted: Unpack[InboxFilters]) -> int:
        return self._inbox_search(actor, wanted, "urgent").count()

    def cases(
        self,
        *,
        by: Actor | None = None,
        before: str | None = None,
        limit: int = 50,
        sort: str = "newest",
        **wanted: Unpack[CaseFilters],
    ) -> list[Case]:
        """List cases, the `newest` or `oldest` first, from just past the case `before`."""
        scope = self._scope_or_all(by)
        search = self._case_search(scope, wanted, sort)
        place = None if before is None else self._place_of(before, by)
        return self._views([case for _, case in islice(self._found(search, place, limit, scope), max(limit, 0))])

    def count_cases(self, *, by: Actor | None = None, **wanted: Unpack[CaseFilters]) -> int:
        return self._case_search(self._scope_or_all(by), wanted, "newest").count()

    def effects(
        self,
        *,
        by: Actor | None = None,
        after: str | None = None,
        limit: int | None = None,
        sort: str = "newest",
        **wanted: Unpack[EffectFilters],
    ) -> list[Effect]:
        """List the effects that happened, the `newest` or `oldest` first, from just past the id `after`."""
        found = self._effects(by, after, sort, wanted, _LARGEST_PAGE if limit is None else limit)
        return list(found if limit is None else islice(found, max(limit, 0)))

    def iter_effects(
        self, *, by: Actor | None = None, sort: str = "newest", **wanted: Unpack[EffectFilters]
    ) -> Iterator[Effect]:
        """Yield all that `effects` would list, reading a page at a time."""
        return self._effects(by, None, sort, wanted, _LARGEST_PAGE)

    def count_effects(self, *, by: Actor | None = None, **wanted: Unpack[EffectFilters]) -> int:
        return self._effect_search(self._scope_or_all(by), wanted, "newest").count()

    def _scope_or_all(self, by: Actor | None) -> Scope:
        return Scope() if by is None else self._scope_of(by)

    def _inbox_search(self, actor: Actor, given: InboxFilters, sort: str) -> Search:
        wanted = filters.wanted(Scope.of_tenant(checked_actor(actor)), given, InboxFilters.__annotations__)
        kind = (
            None
            if given.get("kind") is None
            else filters.one_of("a kind of Request", given["kind"], get_args(RequestKind))
        )
        if wanted.domain is None:
            wanted = replace(wanted, any_of_domains=self._inbox_domains())
        order, descending = _SORTS[sort]
        return lists.inbox(self.ledger.database, wanted, actor, kind, self.ledger.now(), order, descending=descending)

    def _inbox_domains(self) -> Collection[str]:
        """Return the domains that an inbox is limited to. With none, it covers the whole store."""
        return ()

    def _case_search(self, scope: Scope, given: CaseFilters, sort: str) -> Search:
        wanted, now = filters.wanted(scope, given, CaseFilters.__annotations__), self.ledger.now()
        status = None if given.get("status") is None else filters.one_of("a status", given["status"], list(Status))
        if (age := given.get("older_than")) is not None:
            until = now - span(age) + 1
            wanted = replace(wanted, until=until if wanted.until is None else min(until, wanted.until))
        overdue_by = now if given.get("overdue") else None
        parent = (
            None
            if given.get("parent") is None
            else scoped_id(checked_case_id(given["parent"], InvalidAnswer), scope.tenant or None)
        )
        return lists.cases(self.ledger.database, wanted, status, overdue_by, parent, descending=_is_newest_first(sort))

    def _effect_search(self, scope: Scope, given: EffectFilters, sort: str) -> Search:
        wanted, approver = filters.wanted(scope, given, EffectFilters.__annotations__), given.get("approved_by")
        if isinstance(approver, Actor):
            approvers = [approver.key, *approver.aliases]
        else:
            approvers = [] if approver is None else [checked_name("An approver's name", approver)]
        tool, cost = filters.name_or_none("A tool's name", given.get("tool")), filters.min_cost(given.get("min_cost"))
        return lists.effects(self.ledger.database, wanted, tool, approvers, cost, descending=_is_newest_first(sort))

    def _found(self, search: Search, after: Hit | None, size: int, scope: Scope) -> Iterator[tuple[Hit, CaseState]]:
        """Yield what a search finds. An index only finds cases: it is their folded state that admits to them."""
        size = min(size, _LARGEST_PAGE)
        while size > 0 and (hits := search.page(after, size)):
            cases = lists.cases_of(self.ledger.database, hits)
            yield from ((hit, case) for hit in hits if (case := cases.get(hit.case_id)) and scope.admits(case))
            after, size = hits[-1], size if len(hits) == size else 0

    def _place_of(self, case_id: str, by: Actor | None) -> Hit:
        with suppress(NotFound, NotAuthorized):
            case = self._load(checked_case_id(case_id, InvalidAnswer), by)
            return Hit(case.workflow.started_at, case.id)
        raise InvalidAnswer(f"A list cannot go on from {case_id!r:.80}, which is none of its cases.")

    def _effects(
        self, by: Actor | None, after: str | None, sort: str, given: EffectFilters, size: int
    ) -> Iterator[Effect]:
        scope, place = self._scope_or_all(by), None
        if after is not None:
            claim = self._place_of(case_of(checked_name("An effect's id", after)) or after, by).case_id, seq_of(after)
            if (last := lists.stored_effects(self.ledger.database, [claim]).get(claim)) is None:
                raise InvalidAnswer(f"{after!r:.80} is not an effect's id.")
            place = Hit(last.at, *claim)
        found = self._found(self._effect_search(scope, given, sort), place, size, scope)
        pages = iter(lambda: list(islice(found, min(size, _LARGEST_PAGE))), [])
        return (effect for page in pages for effect in self._effect_views(page))

    def _effect_views(self, page: list[tuple[Hit, CaseState]]) -> Iterator[Effect]:
        stored = lists.stored_effects(self.ledger.database, [(hit.case_id, hit.seq) for hit, _ in page])
        refs = {(case_id, ref) for (case_id, _), effect in stored.items() for ref in effect.arguments.values()}
        read = self._fetch(refs | {(case.id, ref) for _, case in page for ref in label_refs(case)})
        for hit, case in page:
            if effect := stored.get((case.id, hit.seq)):  # Otherwise it was pruned just now.
                workflow, (title, labels) = case.workflow, labels_view(case, read(case.id))
                yield Effect(
                    id=f"{case.id}:{hit.seq}",
                    case_id=case.id,
                    domain=workflow.domain,
                    tool=effect.tool,
                    arguments={} if workflow.erased else arguments_view(effect.arguments, read(case.id)),
                    cost=effect.cost,
                    approvers=effect.approvers,
                    at=moment(effect.at),
                    requester=workflow.requester,
                    title=title,
                    labels=labels,
                    tenant=workflow.tenant,
                )

    def _with_bulk_rule(self, request: Request) -> Request:
        adapter = self._loaded().get(request.domain)
        if adapter is None or adapter.plan.bulk_approval:
            return request
        return replace(request, bulk_exclusions=[*request.bulk_exclusions, "forbidden"])

    def _load(self, case_id: str, by: Actor | None) -> CaseState:
        by = None if by is None else checked_actor(by)
        stored = self.ledger.load_for(checked_case_id(case_id), by)
        if stored is None:
            raise NotFound(f"There is no case {case_id!r}.")
        workflow = stored.case.workflow
        if by is not None and not workflow.readers.admits(by) and workflow.domain not in self._domains_read_by(by):
            authority.check_reader(stored.case, by)
        return stored.case

    def _fetch(self, wanted: set[tuple[str, Ref]]) -> Callable[[str], Read]:
        found = self.ledger.payloads(wanted)
        return lambda case_id: lambda ref: found.get((case_id, ref), ERASED)

    def _views(self, cases: list[CaseState]) -> list[Case]:
        reader = self._fetch({(case.id, ref) for case in cases for ref in shown_refs(case)})
        return [
            case_view(case, reader(case.id), self._decoder(case.workflow.domain), partial(children.count, self.ledger))
            for case in cases
        ]

    def _decoder(self, domain: str) -> Callable[[str, bytes], Any]:
        return lambda result, body: as_json(body)


def _is_newest_first(sort: str) -> bool:
    return filters.one_of("an order", sort, ("newest", "oldest")) == "newest"
