"""A receiver hears of a tenant's cases only if it names that tenant."""

import pytest

from firmloop import Actor
from firmloop.server.notifications import Webhook
from tests.notifications.conftest import subscribed
from tests.notifications.receivers import SECRET


@pytest.mark.parametrize(("tenants", "heard"), [((), {None}), ("Acme", {"acme"}), ("*", {None, "acme", "globex"})])
def test_a_receiver_hears_only_of_its_tenants(runtime, hook, tenants, heard):
    deliver = subscribed(runtime, Webhook("app", hook.url, SECRET, tenants=tenants))
    for tenant in (None, "acme", "globex"):
        runtime.start({}, by=Actor("ann", tenant=tenant))
    deliver()
    assert {each["data"]["tenant"] for each in hook.accepted} == heard
