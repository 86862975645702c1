"""Replay is not revision: asking a model anew is an explicit, recorded act."""

from datetime import timedelta

import pytest

from firmloop import Conflict, Domain, InvalidAnswer, NotAuthorized, Revision, StaleRequest
from tests.engine.helpers import AUTOMATIC, after, cents, in_turn, opened, sqlite_only, started
from tests.support.refunds import ANN, BO, OPS, Refund


@sqlite_only
def test_a_revision_needs_an_operator_a_reason_and_a_generated_result(world):
    rt, case = started(world)
    for error, result, by, reason in [
        (NotAuthorized, "refund", ANN, "Too low"),
        (NotAuthorized, "refund", BO, "Too low"),
        (InvalidAnswer, "refund", OPS, " "),
        (Conflict, "order", OPS, "Too low"),
    ]:
        with pytest.raises(error):
            rt.revise(case.id, result, by=by, reason=reason)
    assert (rt.get(case.id).pending, world.drafted) == (case.pending, 1)


def test_a_revision_is_validated_and_approved_anew_and_keeps_both_artifacts(world):
    world.drafts = [10, 30]
    rt, first = started(world)
    case = rt.revise(first.id, "refund", by=OPS, reason="The photo shows more damage")
    with pytest.raises(StaleRequest):
        rt.approve(first.pending.id, by=BO)
    rt.approve(case.pending.id, by=BO)
    old, new = rt.artifacts(case.id)
    assert (old.origin, old.value, old.superseded_by, old.effects) == ("original", {"cents": 10}, 2, [])
    assert (new.origin, new.by, new.reason) == ("revision", "olga", "The photo shows more damage")
    assert [(each.path, each.before, each.after) for each in new.changes] == [("refund.cents", 10, 30)]
    assert old.accepted < new.accepted
    assert ([effect["tool"] for effect in new.effects], world.payments) == (["pay"], [30])


@sqlite_only
def test_a_candidate_that_fails_validation_is_never_accepted(world):
    world.drafts = [999]
    rt, case = started(world)
    assert [(each.origin, bool(each.accepted)) for each in rt.artifacts(case.id)] == [
        ("original", False),
        ("repair", True),
    ]


@sqlite_only
def test_an_artifact_keeps_its_inputs_prompt_model_and_policy_version(world, openai_server):
    openai_server.script({"cents": 5})
    domain = Domain("drafts", goal="refund", version="2030.1")
    domain.generate("refund")(lambda task, model: model.with_structured_output(Refund).invoke("Draft it"))
    rt, case = opened(world, domain, model=openai_server.model())
    (artifact,) = rt.artifacts(case.id)
    assert (artifact.inputs, artifact.model, artifact.policy) == ({"task": 1}, "scripted", "2030.1")
    assert artifact.prompts == [[{"role": "human", "content": "Draft it"}]]


@sqlite_only
def test_the_generator_is_told_the_reason_and_its_earlier_value(world):
    domain, told = Domain("drafts", goal="refund"), []

    @domain.generate("refund")
    def draft(revision: Revision | None) -> Refund:
        told.append(revision)
        return Refund(cents=len(told))

    rt, case = opened(world, domain)
    assert rt.revise(case.id, "refund", by=OPS, reason="Too low").status == "completed"
    assert told == [None, Revision("Too low", Refund(cents=1))]


def test_a_revision_acts_each_time_unless_given_the_same_key(world):
    world.drafts = [10]
    rt, case = started(world)
    for key in (None, None, "once", "once"):
        rt.revise(case.id, "refund", by=OPS, reason="Again", key=key)
    assert world.drafted == 4


@sqlite_only
@pytest.mark.parametrize("per", [None, "refund"])
def test_repeating_an_effect_after_a_revision_needs_a_person_who_sees_the_earlier_one(world, per):
    world.drafts = [10, 30, 10]
    rt, case = started(world, approval=AUTOMATIC, per=per)
    case = rt.revise(case.id, "refund", by=OPS, reason="Disputed")
    assert (case.status, world.payments) == ("waiting", [10])
    assert (case.pending.earlier["arguments"]["refund"], case.pending.earlier["value"]) == ({"cents": 10}, "receipt-1")
    rt.approve(case.pending.id, by=OPS)
    rt.approve(rt.revise(case.id, "refund", by=OPS, reason="As it was").pending.id, by=OPS)
    assert (world.payments, len(set(world.keys))) == ([10, 30, 10], 3)


@sqlite_only
def test_a_revision_further_up_does_not_repeat_an_automatic_effect_either(world):
    domain, triages = Domain("claims", goal="assigned"), in_turn("standard", "urgent")
    domain.generate("triage", name="sort")(lambda: triages())
    unrouted = {"repeat": True, "when": lambda triage, outcomes: triage not in [each.value for each in outcomes]}
    domain.generate("route", name="pick", **unrouted)(lambda triage: triage)
    domain.effect("assigned", per="route", approval=AUTOMATIC)(lambda route: world.payments.append(route))
    rt, case = opened(world, domain)
    case = rt.revise(case.id, "triage", by=OPS, reason="Disputed")
    assert (world.payments, case.pending.arguments) == (["standard"], {"route": "urgent"})


@sqlite_only
def test_a_revision_that_agrees_with_the_original_repeats_nothing(world):
    world.drafts = [10]
    rt, case = started(world, approval=AUTOMATIC)
    assert (rt.revise(case.id, "refund", by=OPS, reason="Disputed").status, world.payments) == ("completed", [10])


def test_a_domain_reconsiders_on_a_schedule_until_the_case_ends(world):
    world.drafts = [10, 30, 50]
    rt, case = started(world, generate={"reconsider": timedelta(days=1)})
    assert cents(after(world, rt, case, hours=23)) == 10
    assert cents(after(world, rt, case, hours=1)) == 30
    case = after(world, rt, case, days=3)
    assert (cents(case), world.drafted, rt.artifacts(case.id)[-1].origin) == (50, 3, "revision")
    rt.approve(case.pending.id, by=BO)
    assert (after(world, rt, case, days=3).status, world.drafted) == ("completed", 3)
