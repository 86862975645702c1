"""What lists can be filtered by, and the checks of what callers pass."""

from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, TypedDict

from firmloop.cases.budgets import Amount, amount
from firmloop.cases.errors import DomainError, InvalidAnswer, LimitExceeded
from firmloop.cases.labels import LONGEST_LABEL, checked_labels
from firmloop.cases.people import Actor, checked_name
from firmloop.cases.tenants import split_prefix
from firmloop.cases.time import Instant, instant
from firmloop.ledger import terms
from firmloop.ledger.histories import Scope
from firmloop.ledger.lists import Wanted

_MAX_WORDS = 32


class Filters(TypedDict, total=False):
    domain: str | None
    labels: Mapping[str, Any] | None
    """Each must match, without regard to letter case or outer spaces."""
    search: str | None
    """Each word must start a word of the title, a label's value, the id or the requester. Accents do not count."""
    since: date | None
    """The earliest time at which the case started, or the effect was sent. A date is its first moment in UTC."""
    until: date | None
    """The first time that is left out."""


class InboxFilters(Filters, total=False):
    kind: str | None


class CaseFilters(Filters, total=False):
    status: str | None
    parent: str | None
    """Only this case's children."""
    older_than: timedelta | None
    overdue: bool
    """Past a deadline, an escalation or an expiry."""


class EffectFilters(Filters, total=False):
    tool: str | None
    approved_by: str | Actor | None
    min_cost: Amount | None


def wanted(scope: Scope, given: Filters, known: Collection[str]) -> Wanted:
    """Check the filters that all lists share. One that is not `known` is refused, since it would not be applied."""
    for name in given.keys() - set(known):
        raise TypeError(f"There is no filter {name}=. The filters are {', '.join(known)}.")
    labels = given.get("labels") or {}
    if len(checked := checked_labels(labels, InvalidAnswer)) < len(labels):
        raise InvalidAnswer("A label to filter by needs a value, and each name can be given once.")
    since, until = _time("since", given.get("since")), _time("until", given.get("until"))
    return Wanted(
        scope, name_or_none("A domain's name", given.get("domain")), checked, _search(given.get("search")), since, until
    )


def name_or_none(what: str, name: object) -> str | None:
    return None if name is None else checked_name(what, name)


def one_of(what: str, given: object, choices: Collection[str]) -> str:
    if not isinstance(given, str) or given.strip().lower() not in choices:
        raise InvalidAnswer(f"{given!r:.80} is not {what}. Use one of {', '.join(choices)}.")
    return given.strip().lower()


def min_cost(given: object) -> Decimal | None:
    try:
        return None if given is None else amount("min_cost=", given)
    except DomainError as error:
        raise InvalidAnswer(str(error)) from None


def _search(text: object) -> str | None:
    if not isinstance(text, str | None):
        raise InvalidAnswer(f"search= takes text, not {text!r:.80}.")
    if text and (len(text) > 2 * LONGEST_LABEL or len(terms.words(text)) > _MAX_WORDS):
        raise LimitExceeded(f"A search can have at most {2 * LONGEST_LABEL} characters and {_MAX_WORDS} words.")
    return split_prefix((text or "").strip())[1] or None


def _time(name: str, given: object) -> Instant | None:
    if given is None:
        return None
    if not isinstance(given, date) or (isinstance(given, datetime) and given.tzinfo is None):
        raise InvalidAnswer(f"{name}= takes a date, or a datetime with a time zone, not {given!r:.80}.")
    return instant(given if isinstance(given, datetime) else datetime.combine(given, time(), UTC))
