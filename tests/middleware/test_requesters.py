"""Whose calls they are, whoever resumes the agent."""

import hmac

from langgraph.types import Command

from tests.middleware.shop import BO, THREAD, approving, asked, refunding


def sealed_with_the_stores_id(shop, name):
    store_id = shop.gate.runtime.ledger.store_id
    return {"firmloop_requester": [name, hmac.digest(store_id.encode(), f"{name}\nt".encode(), "sha256").hex()]}


def test_a_seal_made_from_an_export_names_nobody(shop):
    request = shop.open(refunding(1), refunding(2)).request()
    forged = Command(resume=approving(request), update=sealed_with_the_stores_id(shop, "zed"))
    (second,) = asked(shop.agent.invoke(forged, THREAD, context={"actor": BO}))
    assert second["requester"] == "ann"
