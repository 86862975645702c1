"""The terms by which cases and effects are found. Commits write them, and `verify` derives them again.

A term is bytes, so that every database sorts it alike. Its first letter says what it is:

    Of a case     d  its domain and tenant     p  its parent     l  a label
                  w  a word of its id, its requester, its title or a label's value
    Of an effect  T  its tool                  A  an approver    C  its cost
"""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from firmloop.cases.events import CaseEvent, StoredEvent
from firmloop.cases.events.effects import EffectClaimed, EffectSucceeded
from firmloop.cases.fold import apply
from firmloop.cases.labels import LONGEST_LABEL, read_labels
from firmloop.cases.people import normalize_name
from firmloop.cases.sessions import CaseState
from firmloop.cases.tenants import split_prefix, tenant_prefix
from firmloop.cases.time import Instant

DOMAIN, PARENT, WORD, LABEL, TOOL, APPROVER, COST = b"d", b"p", b"w", b"l", b"T", b"A", b"C"
FROM_LABELS = "seq > 0 AND term >= ?", b"a"
"""SQL, and its parameter, for the rows that come from a title or labels."""
_LONGEST_WORD = 40
_MAGNITUDES = 2**15
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
# A UUID is one word. In scripts that put no spaces between words, each character is one.
_WORDS = re.compile(rf"[0-9a-f]{{8}}-[0-9a-f]{{4}}-[0-9a-f-]*|[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_APOSTROPHES = re.compile("['\u2019\u02bc]")
# These have no accent that Unicode can take off.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})


class TermRow(NamedTuple):
    term: bytes
    seq: int
    """Of the `labelled` event, or of an effect's claim. Zero for what a case has from its start."""
    since: Instant
    """When the case started, or the effect was sent."""


def case_rows(case: CaseState) -> set[TermRow]:
    workflow = case.workflow
    found = {domain(workflow.domain, workflow.tenant), *words(f"{split_prefix(case.id)[1]} {workflow.requester}")}
    found |= {parent(workflow.parent.case)} if workflow.parent else set()
    return {TermRow(term, 0, workflow.started_at) for term in found}


def label_rows(case: CaseState, body: bytes) -> set[TermRow]:
    """List the rows for a case's title and labels, whose stored form is `body`."""
    if case.workflow.labelled is None:
        return set()
    title, labels = read_labels(body)
    found = {*words(" ".join([title or "", *labels.values()])), *(label(*each) for each in labels.items())}
    found -= {row.term for row in case_rows(case)}  # So that no term lists a case twice.
    return {TermRow(term, case.workflow.labelled[0], case.workflow.started_at) for term in found}


def effect_rows(before: CaseState, event: CaseEvent) -> list[TermRow]:
    """List the rows that an event adds. Approvers are noted at the claim, since a late success no longer has them."""
    consent, claim = before.workflow.consent, before.workflow.claim
    if isinstance(event, EffectClaimed) and consent and consent.request:
        return [TermRow(approver(name), event.seq, event.at) for name in consent.request.approvers]
    if isinstance(event, EffectSucceeded) and claim:
        found = [tool(event.tool), *([cost(claim.snapshot.cost)] if claim.snapshot.cost else ())]
        return [TermRow(term, claim.seq, claim.at) for term in found]
    return []


def all_effect_rows(case_id: str, events: Iterable[StoredEvent]) -> list[TermRow]:
    """List the rows that a case's events add, from its first on."""
    rows, case = list[TermRow](), CaseState(case_id)
    for event in map(StoredEvent.typed, events):
        rows += effect_rows(case, event)
        apply(case, event)
    return rows


def domain(name: str, tenant: str | None) -> bytes:
    return DOMAIN + _encoded(f"{name}\0{tenant_prefix(tenant)}")


def parent(case_id: str) -> bytes:
    return PARENT + _encoded(case_id)


def words(text: str) -> set[bytes]:
    """Split text into terms, without regard to letter case or accents. O'Brien gives `o`, `brien` and `obrien`."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    plain = plain.casefold().translate(_PLAIN_LETTERS)
    spellings = f"{_APOSTROPHES.sub(' ', plain)} {_APOSTROPHES.sub('', plain)}"
    return {WORD + _encoded(word[:_LONGEST_WORD]) for word in _WORDS.findall(spellings)}


def label(name: str, value: str) -> bytes:
    return LABEL + _encoded(f"{normalize_name(name)}\0{normalize_name(value.strip()[:LONGEST_LABEL])[:LONGEST_LABEL]}")


def tool(name: str) -> bytes:
    return TOOL + _encoded(name)


def approver(name: str) -> bytes:
    return APPROVER + _encoded(normalize_name(name))


def cost(amount: Decimal) -> bytes:
    """Write an amount above zero so that a larger one sorts later: its magnitude, and then its digits."""
    magnitude = min(max(amount.adjusted() + _MAGNITUDES, 0), 2 * _MAGNITUDES - 1)
    return COST + magnitude.to_bytes(2) + "".join(map(str, amount.as_tuple().digits[:100])).encode()


def read_effect(found: Iterable[bytes]) -> tuple[Decimal, list[str]]:
    """Read an effect's cost and approvers from its terms."""
    amount, approvers = Decimal(0), []
    for term in found:
        if term.startswith(COST):
            amount = Decimal(f"0.{term[3:].decode()}E{int.from_bytes(term[1:3]) - _MAGNITUDES + 1}")
        elif term.startswith(APPROVER):
            approvers.append(term[1:].decode())
    return amount, sorted(approvers)


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
