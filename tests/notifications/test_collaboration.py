"""Who is told of a comment, a reassignment and a retracted vote."""

from firmloop import Approval
from firmloop.server.notifications import Webhook
from tests.notifications.conftest import subscribed
from tests.notifications.receivers import SECRET
from tests.support.refunds import ANN, BO, CY


def test_each_goes_to_the_other_side(world, hook):
    rt = world.runtime(world.domain(approval=Approval(role="finance", quorum=2)))
    case = rt.start({}, by=ANN)
    events = ["case.commented", "request.reassigned", "request.retracted", "request.decided"]
    deliver, request = subscribed(rt, Webhook("app", hook.url, SECRET, events=events, details=True)), case.pending.id
    for act in (
        lambda: rt.comment(case.id, "Why?", by=BO),
        lambda: rt.comment(case.id, "It broke.", by=ANN),
        lambda: rt.approve(request, by=BO),
        lambda: rt.retract(request, by=BO),
        lambda: rt.reassign(request, to=CY, by=BO),
        lambda: rt.approve(request, by=CY),
    ):
        act()
        deliver()
    told = [(each["type"], each["data"]["by"], each["data"]["audience"]) for each in hook.accepted]
    assert [(type_, by, audience["users"] + audience["roles"]) for type_, by, audience in told] == [
        ("case.commented", "bo", ["ann"]),
        ("case.commented", "ann", ["finance"]),
        ("request.retracted", "bo", ["finance"]),
        ("request.reassigned", "bo", ["cy"]),
    ]
    assert hook.accepted[0]["data"]["details"] == {"comment": "Why?"}
