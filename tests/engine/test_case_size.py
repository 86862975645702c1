"""A case cannot grow without bound, and a full one can still be brought to an end."""

import pytest

from firmloop import Actor, Approval, Domain, LimitExceeded, Limits, NotAuthorized
from tests.engine.helpers import AUTOMATIC, in_turn, opened, sqlite_only
from tests.engine.test_outcomes import LOST
from tests.support.refunds import ANN, BO, OPS

pytestmark = sqlite_only
SMALL = Limits(case_bytes=100_000)


@pytest.mark.parametrize(("text", "most"), [("x" * 30_000, 4), ("x", 50)], ids=["large", "many"])
def test_a_full_case_takes_no_more_messages_but_is_settled_cancelled_and_compensated(world, text, most):
    domain = Domain("payouts", goal="receipt")
    domain.effect("receipt", approval=AUTOMATIC)(lambda: in_turn(LOST)())
    domain.effect("reversal", compensates="receipt", approval=Approval())(lambda receipt: receipt)
    rt, case = opened(world, domain, limits=SMALL)
    with pytest.raises(LimitExceeded, match="reached its limit"):
        for _ in range(most + 1):
            rt.send(case.id, text, by=ANN)
    rt.resolve(case.pending.id, performed=True, by=OPS, reason="Seen", value="r-9")
    case = rt.approve(rt.cancel(case.id, by=ANN).pending.id, by=ANN)
    assert (case.status, case.results["reversal"].value) == ("cancelled", "r-9") and rt.verify().ok


def test_an_effects_value_is_kept_past_the_limit_and_the_next_tool_waits_for_a_higher_one(world):
    domain = Domain("exports", goal="summary")
    domain.effect("export", approval=AUTOMATIC)(lambda: "x" * 200_000)
    domain.generate("summary")(lambda export: len(export))
    rt, case = opened(world, domain, limits=SMALL)
    assert (case.status, list(case.results)) == ("blocked", ["task", "export"]) and "100,000 bytes" in case.reason
    with pytest.raises(LimitExceeded):
        rt.retry(case.id, by=OPS)
    assert world.runtime(domain).retry(case.id, by=OPS).results["summary"].value == 200_000


def test_strangers_refusals_do_not_fill_a_case(world):
    rt = world.runtime(limits=Limits(case_bytes=50_000))
    case = rt.start({}, by=ANN)
    for number in range(30):
        with pytest.raises(NotAuthorized):
            rt.approve(case.pending.id, by=Actor(f"stranger {number}"))
    assert rt.approve(case.pending.id, by=BO).status == "completed"
