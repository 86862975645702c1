"""Whose calls they are, whoever resumes the agent."""

import hmac

import pytest
from langgraph.types import Command

from firmloop import NotAuthorized
from tests.middleware.shop import BO, THREAD, approving, asked, refunding


def sealed_with_the_stores_id(shop, name):
    store_id = shop.gate.runtime.ledger.store_id
    return {"firmloop_requester": [name, hmac.digest(store_id.encode(), f"{name}\nt".encode(), "sha256").hex()]}


def test_a_seal_made_from_an_export_names_nobody(shop):
    request = shop.open(refunding(1), refunding(2)).request()
    forged = Command(resume=approving(request), update=sealed_with_the_stores_id(shop, "zed"))
    with pytest.raises(NotAuthorized, match="requester"):
        shop.agent.invoke(forged, THREAD, context={"actor": BO})
    assert shop.gate.runtime.inbox(BO) == []


def test_a_thread_with_a_seal_of_the_first_release_goes_on_from_its_waiting_call(shop):
    request = shop.open(refunding(1), refunding(2)).request()
    resume = Command(resume=approving(request), update=sealed_with_the_stores_id(shop, "ann"))
    (second,) = asked(shop.agent.invoke(resume, THREAD, context={"actor": BO}))
    assert second["requester"] == "ann"
