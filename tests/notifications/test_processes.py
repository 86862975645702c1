"""Who is told about an approval with parts, and about a signal that does not come."""

from firmloop import Actor, Approval
from firmloop.server.notifications import Webhook
from tests.notifications.conftest import subscribed
from tests.notifications.receivers import SECRET
from tests.support.payables import Invoice, Payables
from tests.support.refunds import ANN, BO


def test_each_role_is_told_when_its_turn_comes_and_operators_when_a_signal_expires(world, hook):
    approval = Approval.all(Approval(role="legal"), Approval(role="finance"), ordered=True)
    rt = world.runtime(Payables().domain(approval=approval, waits_for="goods"))
    deliver = subscribed(rt, Webhook("app", hook.url, SECRET))
    request = rt.start(Invoice(), ANN).pending
    for approver in (Actor("lea", {"legal"}), BO):
        deliver()
        rt.approve(request.id, approver)
    world.clock.advance(days=30)
    rt.tick()
    deliver()
    assert [(each["type"], each["data"]["audience"]["roles"]) for each in hook.accepted] == [
        ("request.opened", ["legal"]),
        ("request.opened", ["finance"]),
        ("case.blocked", ["operator"]),
    ]
