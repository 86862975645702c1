"""Where the model's judgement enters the loop: what is accepted, kept, and never asked for again."""

from firmloop.testing import ScriptedModel
from tests.claims.conftest import ANN, BO, OLGA, assess, claim

STANDARD = {"route": "standard", "reason": "Only dents."}
SPECIALIST = {"route": "specialist", "reason": "The roof may be unsound."}


def test_the_accepted_triage_outlives_a_model_that_changes_its_mind(open_runtime, office, clock):
    model = ScriptedModel(STANDARD, SPECIALIST)
    case = open_runtime(model).start(claim(), by=ANN)
    clock.advance(days=3)
    rt = open_runtime(model)
    rt.tick()
    assert rt.approve(assess(rt, case, 4200).pending.id, by=BO).status == "completed"
    assert model.calls == 1 and office.assignments() == [("C-1", "hana")]
    triage = rt.artifacts(case.id)[0]
    assert triage.accepted and triage.model == "scripted" and "Hail dented" in str(triage.prompts)


def test_the_model_cannot_send_a_large_claim_to_the_standard_desk(open_runtime, office):
    model = ScriptedModel(STANDARD)
    rt = open_runtime(model)
    recommended, accepted = rt.artifacts(rt.start(claim(usd=10_000), by=ANN).id)
    assert (recommended.value["route"], recommended.accepted, recommended.effects) == ("standard", None, [])
    assert accepted.value["source"] == "rules" and "below $10,000" in accepted.reason
    assert model.calls == 1 and office.assignments() == [("C-1", "sam")]


def test_a_malformed_recommendation_assigns_nobody(open_runtime, office, clock):
    rt = open_runtime(ScriptedModel({"route": "pay at once", "reason": "Trust me."}, repeat=True))
    case = rt.start(claim(), by=ANN)
    for _ in range(3):
        clock.advance(minutes=1)
        rt.tick()
    assert rt.get(case.id).status == "failed" and office.assignments() == []


def test_a_claim_that_waits_for_the_budget_keeps_its_triage(open_runtime, office, clock):
    model = ScriptedModel(SPECIALIST, SPECIALIST, STANDARD)
    rt = open_runtime(model, daily_fees_usd=400)
    rt.start(claim(id="C-0"), by=ANN)
    case = rt.start(claim(), by=ANN)
    assert case.status == "blocked"
    clock.advance(days=1)
    rt.retry(case.id, by=OLGA)
    assert model.calls == 2 and office.assignments()[1] == ("C-1", "sam")


def test_a_dispute_asks_anew_and_keeps_both_judgements(open_runtime):
    model = ScriptedModel(STANDARD, SPECIALIST)
    rt = open_runtime(model)
    case = rt.revise(rt.start(claim(), by=ANN).id, "triage", by=OLGA, reason="The deck sags.")
    rt.approve(case.pending.id, by=OLGA)
    assert model.calls == 2 and "The deck sags." in model.prompts[1][-1].text
    original, revision = rt.artifacts(case.id)
    assert (original.superseded_by, revision.origin, revision.by, revision.reason) == (
        2,
        "revision",
        "olga",
        "The deck sags.",
    )
    assert "triage.route" in [change.path for change in revision.changes]
    assert [[effect["value"]["handler"] for effect in each.effects] for each in (original, revision)] == [
        ["hana"],
        ["sam"],
    ]


def test_a_dispute_that_the_model_does_not_share_changes_nothing(open_runtime, office):
    rt = open_runtime(ScriptedModel(STANDARD, STANDARD))
    case = rt.revise(rt.start(claim(), by=ANN).id, "triage", by=OLGA, reason="Look again.")
    assert rt.approve(assess(rt, case, 4200).pending.id, by=BO).status == "completed"
    assert office.assignments() == [("C-1", "hana")]
