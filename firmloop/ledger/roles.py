"""The roles that open Requests ask for."""

from firmloop.ledger.ledger import Ledger


def asked_roles(ledger: Ledger) -> set[str]:
    rows = ledger.database.query("SELECT DISTINCT audience FROM firmloop_inbox")
    return {audience.removeprefix("role:") for (audience,) in rows if audience.startswith("role:")}
