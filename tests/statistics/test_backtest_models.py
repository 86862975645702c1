"""A backtest of a model, on the claims example."""

import json
import threading
from contextlib import closing
from decimal import Decimal

import pytest

from examples.claims.domain import build
from examples.claims.office import SampleOffice
from firmloop import Approval, Domain, InvalidAnswer, Problem, Runtime
from firmloop.testing import ScriptedModel
from tests.claims.conftest import ANN, BO, OLGA, assess, claim

DAMAGE = ["Hail on the roof", "Fire in the attic", "A broken window", "Asbestos in the wall", "A leaking tap"]


def triager(name, *serious):
    def reply(messages):
        shown = json.loads(messages[-1].text)
        is_serious = "dispute" in shown or any(word in shown["description"] for word in serious)
        return {"route": "specialist" if is_serious else "standard", "reason": f"So says {name}."}

    return ScriptedModel(reply, repeat=True, model_name=name)


@pytest.fixture
def office(tmp_path):
    return SampleOffice(tmp_path / "office.db")


@pytest.fixture
def rt(store, office):
    """Five paid claims. The recorded model missed the asbestos, and an operator had that triage revised."""
    with closing(Runtime(build(office), store=store, model=triager("old", "Fire"))) as rt:
        for number, damage in enumerate(DAMAGE):
            case = rt.start(claim(description=damage, id=f"C-{number}"), by=ANN, case_id=damage)
            if "Asbestos" in damage:
                case = rt.revise(case.id, "triage", by=OLGA, reason="It is hazardous.")
                case = rt.approve(case.pending.id, by=OLGA)
            assert rt.approve(assess(rt, case, 100).pending.id, by=BO).status == "completed"
        rt.start(claim(id="C-9"), by=ANN, case_id="unseen")
        yield rt


def test_the_worse_model_is_told_from_the_better(rt, office):
    before = [case.head for case in rt.cases()], office.assignments(), office.payments()
    better, worse = triager("better", "Fire", "Asbestos"), triager("worse", "window")
    good, bad = (rt.backtest(build(office), each, ignore="reason", max_error_rate=0.1) for each in (better, worse))
    scores = good.model.candidate, good.model.recorded, bad.model.candidate
    assert [(each.model, each.matched.value) for each in scores] == [("better", 1), ("old", 0.8), ("worse", 0.4)]
    assert [(each.model.better, each.model.worse, each.ok) for each in (good, bad)] == [(1, 0, True), (0, 2, False)]
    assert {(each.case_id, each.why) for each in bad.listed["model.worse"]} == {
        ("Fire in the attic", "Differs in triage.route."),
        ("A broken window", "Differs in triage.route."),
    }
    assert (better.calls, good.model.calls, good.not_judged["draft_not_decided"]) == (5, 5, 1)
    assert not any("dispute" in prompt[-1].text for prompt in better.prompts)
    assert good.model.candidate.tokens > 0
    assert ([case.head for case in rt.cases()], office.assignments(), office.payments()) == before


def test_free_text_that_is_not_ignored_still_leaves_the_two_apart(rt):
    good, bad = (rt.backtest("claims", each).model.candidate for each in (triager("a", "Fire"), triager("b", "tap")))
    assert (good.fields["triage.reason"].value, good.fields["triage.route"].value) == (0, 0.8)
    assert good.agreement.value > bad.agreement.value


def test_statistics_group_by_model_and_count_its_tokens(rt):
    stats = rt.stats("claims")
    used = sum(event.data.get("tokens", 0) for case in rt.cases() for event in rt.events(case.id))
    assert (stats.tokens, stats.total.tokens) == ({"old": used}, used)
    assert (stats.by_model["old"].outcomes, stats.by_effect["pay"].outcomes) == (
        {"automatic": 6, "repaired": 1},
        {"approved": 5},
    )


def test_it_says_first_how_many_calls_it_takes_and_keeps_to_its_limits(rt):
    together, seen = threading.Barrier(2, timeout=20), []

    def reply(messages):
        together.wait()
        return {"route": "standard", "reason": "Plain."}

    model = ScriptedModel(reply, repeat=True)
    assert (rt.backtest("claims", model, dry_run=True).model.calls, model.calls) == (5, 0)
    report = rt.backtest(
        "claims",
        model,
        limit=4,
        concurrency=2,
        progress=lambda done, plan: seen.append((done, plan.calls, model.calls)),
    )
    assert seen[0] == (0, 4, 0) and [done for done, _, _ in seen] == [0, 1, 2, 3, 4]
    assert (model.calls, report.model.candidate.failed) == (4, 0)


def test_a_call_that_fails_counts_against_the_model(rt):
    report = rt.backtest(
        "claims", ScriptedModel(ConnectionError("down"), {"route": "none"}, repeat=True), concurrency=1
    )
    score = report.model.candidate
    assert (score.failed, score.valid.value, score.matched.value) == (5, 0, 0)
    assert "down" in report.listed["model.failed"][0].why
    assert not report.ok and "Every call to the model failed" in report.failures[0] and "down" in report.failures[0]


@pytest.mark.parametrize(("ignore", "message"), [("triage", "nothing to compare"), ("resaon", "no field 'resaon'")])
def test_a_wrong_ignore_is_refused_before_any_call(rt, ignore, message):
    model = triager("a")
    with pytest.raises(InvalidAnswer, match=message):
        rt.backtest("claims", model, ignore=ignore)
    assert model.calls == 0


def test_drafts_are_validated_compared_as_their_type_and_checked_against_rejections(store):
    quotes, looked_up = Domain("quotes", task=int, goal="sent"), []

    @quotes.generate("price")
    async def draft(task: int, model) -> Decimal:
        return Decimal((await model.ainvoke(str(task))).text)

    @quotes.lookup("margin")
    def margin(price: Decimal) -> int:
        looked_up.append(price)
        return 1

    quotes.validate("price", name="cap")(lambda price: [Problem("too high")] * (price > 100))
    quotes.validate("price", name="pays")(lambda price, margin: [])
    quotes.effect("sent", approval=Approval(role="finance"))(lambda price: "sent")

    def answering(prices):
        return ScriptedModel(lambda messages: prices[int(messages[0].text)], repeat=True)

    with closing(Runtime(quotes, store=store, model=answering(["5", "6", "7"]))) as rt:
        for number, decide in enumerate((rt.approve, rt.approve, rt.reject)):
            decide(rt.start(number, by=ANN, case_id=str(number)).pending.id, by=BO)
        looked_up.clear()
        report = rt.backtest(quotes, answering(["5.00", "600", "7"]))
    score = report.model.candidate
    assert (score.matched.value, score.valid.count, score.repeats_rejected.value) == (0.5, 2, 1)
    assert [(each.case_id, each.why) for each in report.listed["model.invalid"]] == [("1", "cap: too high")]
    assert (report.model.partly_validated, looked_up) == (2, [])
