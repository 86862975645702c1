"""The roles that open Requests ask for."""

from firmloop.cases.tenants import split_prefix
from firmloop.ledger.ledger import Ledger


def asked_roles(ledger: Ledger) -> set[str]:
    rows = ledger.database.query("SELECT DISTINCT audience FROM firmloop_inbox")
    audiences = (split_prefix(audience)[1] for (audience,) in rows)
    return {audience.removeprefix("role:") for audience in audiences if audience.startswith("role:")}
