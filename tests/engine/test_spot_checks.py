"""An automatic approval with `sample=` still sends a share to a person."""

from decimal import Decimal

import pytest

from firmloop import Actor, Approval, DomainError, NotAuthorized
from firmloop.testing import crash_everywhere
from tests.support.refunds import ANN, BO, OPS, Ticket, World


def sampled(world, sample, role="finance"):
    world.drafts = [10]
    return world.runtime(world.domain(approval=Approval.automatic("small", sample=sample, role=role)))


def test_a_spot_check_says_what_it_is_and_only_its_role_lets_the_effect_run(world):
    rt = sampled(world, 1)
    case = rt.start(Ticket(), by=Actor("ann", {"finance"}))
    assert [each.message for each in case.pending.warnings] == [
        "This is a spot check. The rule would have approved it without a person: small"
    ]
    for actor in (Actor("ann", {"finance"}), OPS):
        with pytest.raises(NotAuthorized):
            rt.approve(case.pending.id, by=actor)
    assert world.payments == []
    assert (rt.approve(case.pending.id, by=BO).status, world.payments) == ("completed", [10])


def test_with_no_role_the_operators_make_the_spot_checks(world):
    assert sampled(world, 1, None).start(Ticket(), by=ANN).pending.audience.roles == ["operator"]


def test_equal_tasks_are_drawn_apart_a_new_draft_does_not_draw_again_and_a_replay_finds_the_same(world):
    rt = sampled(world, 0.5)
    cases = [rt.start(Ticket(), by=ANN) for _ in range(30)]
    checked = [case for case in cases if case.pending]
    assert 0 < len(checked) == 30 - len(world.payments) < 30
    world.drafts = [11]
    for case in checked:
        assert rt.revise(case.id, "refund", by=OPS, reason="Again").pending.arguments["refund"] == {"cents": 11}
    assert rt.replay().ok


def test_a_sample_does_not_make_the_runs_of_a_crash_test_differ():
    def scenario(runtime):
        world = World(None)
        world.drafts = [10]
        case = runtime(world.domain(approval=Approval.automatic("small", sample=0.5))).start(Ticket(), by=ANN)
        return case.status

    assert [each.kind for each in crash_everywhere(scenario).findings if each.severity == "error"] == []


@pytest.mark.parametrize("sample", [-0.1, 5, "5%", None, True, float("nan"), Decimal("NaN")])
def test_a_sample_is_a_share(sample):
    with pytest.raises(DomainError, match="from 0 to 1"):
        Approval.automatic("small", sample=sample)


def test_only_an_automatic_approval_has_a_sample():
    with pytest.raises(DomainError, match="belongs to"):
        Approval(role="finance", sample=0.05)
