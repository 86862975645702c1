"""The three lists, as searches: an inbox, cases and effects. Whoever asks is one more filter, which none can omit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import get_args

import orjson

from firmloop.cases.hashing import Ref
from firmloop.cases.people import Actor
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.state.requests import RequestKind
from firmloop.cases.time import Instant
from firmloop.ledger import states, terms
from firmloop.ledger.commits import keys_of
from firmloop.ledger.database import Database, marks
from firmloop.ledger.histories import Scope
from firmloop.ledger.search import Filter, Hit, Lookup, Order, Search, starting_with

_CASES = Lookup("firmloop_cases", "id", order="started", rank="started_at")
_READERS = Lookup("firmloop_readers", "case_id", key="reader", order="started", rank="since")
_TERMS = Lookup("firmloop_terms", "case_id", order="started", rank="since")
_EFFECTS = Lookup("firmloop_terms", "case_id", order="sent", rank="since", of_effects=True)


@dataclass(frozen=True, slots=True)
class Wanted:
    """What every list can be filtered by."""

    scope: Scope
    domain: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    search: str | None = None
    since: Instant | None = None
    until: Instant | None = None
    any_of_domains: Collection[str] = ()
    """It needs a scope of one tenant."""

    def within(self, lookup: Lookup) -> Lookup:
        """Narrow a lookup to the wanted times."""
        lookup = lookup if self.since is None else lookup.narrowed(f"{lookup.rank} >= ?", self.since)
        return lookup if self.until is None else lookup.narrowed(f"{lookup.rank} < ?", self.until)


def cases(
    database: Database,
    wanted: Wanted,
    status: str | None,
    overdue_by: Instant | None,
    parent: str | None,
    *,
    descending: bool,
) -> Search:
    filters = _of_cases(database, wanted, wanted.within(_TERMS))
    if parent is not None:
        filters.append([_with(wanted.within(_TERMS), terms.parent(parent))])
    if status is not None:
        filters.append([wanted.within(_CASES).narrowed("status = ?", status)])
    if overdue_by is not None:
        filters.append([Lookup("firmloop_cases", "id", "overdue_at <= ?", [overdue_by])])
    filters += _readable(wanted.scope, wanted.within(_READERS), wanted.within(_TERMS))
    if not any(all(lookup.order for lookup in each) for each in filters):
        filters.append([wanted.within(_CASES)])
    return Search(database, filters, "started", descending=descending)


def inbox(
    database: Database, wanted: Wanted, actor: Actor, kind: str | None, now: Instant, order: Order, *, descending: bool
) -> Search:
    asked = Lookup("firmloop_inbox", "case_id", "(urgency = 0 OR urgency > ?)", [now], "audience", keys_of(actor))
    asked = (
        replace(asked, order="cost", rank="cost")
        if order == "cost"
        else replace(asked, order="urgency", rank="urgency")
    )
    for name in (actor.key, *actor.aliases):
        asked = asked.narrowed("replace(hidden_from, ?, '') = hidden_from", f"\n{name}\n")
    filters = _of_cases(database, wanted, _TERMS)
    filters.append([asked.narrowed("kind = ?", each) for each in ([kind] if kind else get_args(RequestKind))])
    if order == "started" or (wanted.since, wanted.until) != (None, None):
        with_requests = [str(Status.WAITING), str(Status.CANCELLED)]
        filters.append([replace(wanted.within(_CASES), key="status", keys=with_requests)])
    return Search(database, filters, order, descending=descending)


def effects(
    database: Database,
    wanted: Wanted,
    tool: str | None,
    approvers: Collection[str],
    min_cost: Decimal | None,
    *,
    descending: bool,
) -> Search:
    sent, filters = wanted.within(_EFFECTS), _of_cases(database, wanted, _TERMS)
    if approvers:
        filters.append([_with(sent, *map(terms.approver, approvers))])
    if min_cost:
        at_least = terms.cost(min_cost)[:3] + terms.cost(min_cost)[3:].rstrip(b"0")
        filters.append([replace(sent, order=None, rank="0").narrowed("term >= ? AND term < ?", at_least, b"D")])
    by_tool = _with(sent, terms.tool(tool)) if tool else starting_with(database, sent, terms.TOOL)
    filters.append([replace(by_tool, order="sent", rank="since")])  # With very many tools, the database sorts.
    return Search(database, [*filters, *_readable(wanted.scope, _READERS, _TERMS)], "sent", descending=descending)


def _of_cases(database: Database, wanted: Wanted, by_term: Lookup) -> list[Filter]:
    lookups = [_with(by_term, terms.label(*each)) for each in wanted.labels.items()]
    if wanted.search is not None:
        words = sorted(terms.words(wanted.search))
        lookups += [starting_with(database, by_term, word) for word in words] or [_with(by_term)]
    if wanted.domain is not None:
        term, is_any_tenant = terms.domain(wanted.domain, wanted.scope.tenant), wanted.scope.tenant is None
        lookups.append(starting_with(database, by_term, term) if is_any_tenant else _with(by_term, term))
    if wanted.any_of_domains:
        lookups.append(_with(by_term, *(terms.domain(name, wanted.scope.tenant) for name in wanted.any_of_domains)))
    return [[lookup] for lookup in lookups]


def _readable(scope: Scope, by_reader: Lookup, by_term: Lookup) -> list[Filter]:
    if scope.reader is None:
        return []
    domains = [terms.domain(name, scope.tenant) for name in scope.domains]
    return [[replace(by_reader, keys=keys_of(scope.reader)), *([_with(by_term, *domains)] if domains else ())]]


def _with(lookup: Lookup, *wanted: bytes) -> Lookup:
    return replace(lookup, key="term", keys=wanted)


def cases_of(database: Database, hits: Sequence[Hit]) -> dict[str, CaseState]:
    return {case.id: case for case in states.load(database, {hit.case_id for hit in hits})}


@dataclass(frozen=True, slots=True)
class StoredEffect:
    tool: str
    at: Instant
    arguments: dict[str, Ref]
    cost: Decimal
    approvers: list[str]


def stored_effects(database: Database, claims: Collection[tuple[str, int]]) -> dict[tuple[str, int], StoredEffect]:
    """Read effects, each named by its case and the `seq` of its claim. One that is not there is left out."""
    if not claims:
        return {}
    ids, seqs = (list(set(each)) for each in zip(*claims, strict=True))
    where, found = f"case_id IN ({marks(ids)}) AND seq IN ({marks(seqs)})", dict[tuple[str, int], list[bytes]]()
    for case_id, seq, term in database.query(
        f"SELECT case_id, seq, term FROM firmloop_terms WHERE {where}", *ids, *seqs
    ):
        found.setdefault((case_id, seq), []).append(term)
    claimed = f"SELECT case_id, seq, at, data, content FROM firmloop_events WHERE {where} AND kind = 'effect_claimed'"
    return {
        (case_id, seq): StoredEffect(
            orjson.loads(data)["tool"], at, _arguments(content), *terms.read_effect(found.get((case_id, seq), ()))
        )
        for case_id, seq, at, data, content in database.query(claimed, *ids, *seqs)
    }


def _arguments(content: str) -> dict[str, Ref]:
    group = "arguments."
    return {name.removeprefix(group): ref for name, ref in orjson.loads(content).items() if name.startswith(group)}
