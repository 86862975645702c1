"""Idempotency keys of effects, and the keys that make a command count once."""

from datetime import timedelta

import pytest

from firmloop import Budget, Changed, Conflict, NotPerformed
from tests.engine.helpers import AT_ONCE, after, sqlite_only, started
from tests.engine.test_outcomes import LOST, approved
from tests.support.refunds import ANN, BO, OPS, kinds

pytestmark = sqlite_only
DECLINED = NotPerformed("declined", retry=False)


def test_automatic_attempts_keep_a_short_key_and_each_retry_by_a_person_makes_a_new_one(world):
    rt, case = approved(world, *[NotPerformed("declined")] * 6, retry=AT_ONCE)
    rt.retry(case.id, by=OPS)
    assert rt.retry(case.id, by=ANN).status == "completed"
    first, second, third = dict.fromkeys(world.keys)
    assert world.keys == [first] * 3 + [second] * 3 + [third]
    assert max(map(len, world.keys)) <= 45
    assert kinds(rt, case).count("requested") == 1 and rt.verify().ok and rt.replay().ok


def test_a_retry_keeps_the_key_if_any_send_under_it_was_in_doubt(world):
    rt, case = approved(world, LOST, DECLINED)
    assert rt.resolve(case.pending.id, performed=False, by=OPS, reason="Not on the statement").status == "failed"
    assert rt.retry(case.id, by=OPS).status == "completed"
    assert world.keys == [world.keys[0]] * 3


def test_a_new_approval_of_the_same_arguments_keeps_the_key(world):
    rt, case = approved(world, Changed())
    rt.approve(case.pending.id, by=BO)
    assert world.keys == [world.keys[0]] * 2


def test_a_renewed_key_outlives_the_approval(world):
    rt, case = approved(world, DECLINED)
    after(world, rt, case, days=8)
    request = rt.retry(case.id, by=OPS).pending
    assert rt.approve(request.id, by=BO).status == "completed"
    assert world.keys[0] != world.keys[1] == request.key


WEEK = timedelta(days=7)


@pytest.mark.parametrize(
    ("action", "first", "other"),
    [
        ("send", {"text": "the chair"}, {"text": "the lamp"}),
        ("revise", {"result": "refund", "reason": "Too low"}, {"result": "refund", "reason": "Too high"}),
        ("revise", {"result": "refund", "reason": "Again"}, {"result": "order", "reason": "Again"}),
        ("retry", {"budget": Budget(spend=5)}, {"budget": Budget(spend=6)}),
        ("retry", {"budget": Budget(spend=5)}, {}),
        ("retry", {"budget": Budget(spend=5)}, {"budget": Budget(spend=5), "reason": "Urgent"}),
        ("retry", {"budget": Budget(deadline=2 * WEEK)}, {"budget": Budget(deadline=3 * WEEK)}),
    ],
)
def test_a_key_repeated_with_other_content_is_a_conflict(world, action, first, other):
    rt, case = started(world, domain={"budget": Budget(deadline=WEEK)})
    act = getattr(rt, action)
    act(case.id, by=OPS, key="k", **first)
    head = rt.retry(case.id, by=OPS, budget=Budget(spend=100, deadline=9 * WEEK)).head
    assert act(case.id, by=OPS, key="k", **first).head == head
    with pytest.raises(Conflict, match="other content"):
        act(case.id, by=OPS, key="k", **other)
