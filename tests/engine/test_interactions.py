"""Questions to people, whose answers become Results."""

from datetime import timedelta
from decimal import Decimal

import pytest

from firmloop import Approval, Domain, Escalation, Interaction, InvalidAnswer, NotAuthorized, Problem, StaleRequest
from tests.engine.helpers import DEE, EVE, after, opened, sqlite_only
from tests.support.refunds import ANN, BO, OPS, Refund

pytestmark = sqlite_only
DIFF = {"before": "a", "after": "b"}


def asking(interaction, schema=object):
    """A domain that asks one question, and offers the answer to an effect."""
    domain = Domain("asking", goal="done")
    domain.ask("reply", name="question")(lambda: interaction)

    @domain.effect("done", approval=Approval(role="finance"))
    def use(reply: schema) -> None: ...

    return domain


@pytest.mark.parametrize(
    ("interaction", "schema", "bad", "good", "stored"),
    [
        (Interaction("TEXT", "Why?"), str, ["", " ", 5, {}], "Cracked", "Cracked"),
        (Interaction("CHOICE", "Which?", options=["lamp", "desk"]), str, ["sofa", 0, ["lamp"]], " Lamp ", "lamp"),
        (Interaction("CHOICE", "How many?", options=[0, 1]), int, [2, True, False], 0, 0),
        (Interaction("CONFIRM", "Sure?"), bool, ["false", "no", 1, {}], False, False),
        (Interaction("SELECT_TARGET", "Order?", options={7: "Lamp", 8: "Desk"}), int, [9, ""], 8, 8),
        (Interaction("REVIEW_DIFF", "Right?", target=DIFF), bool, ["maybe", DIFF], True, True),
        (Interaction("FORM", "Refund?"), Refund, [{}, {"cents": "x"}, "5"], {"cents": 5}, Refund(cents=5)),
        (Interaction("FORM", "Amount?"), Decimal, ["lots", float("nan")], Decimal("1.10"), Decimal("1.10")),
    ],
)
def test_each_type_refuses_what_does_not_fit_and_then_takes_a_good_answer(
    world, interaction, schema, bad, good, stored
):
    rt, case = opened(world, asking(interaction, schema))
    request = case.pending
    assert (request.kind, request.type, request.prompt) == ("interaction", interaction.type, interaction.prompt)
    assert (request.options, request.target) == (list(interaction.options), interaction.target or "reply")
    for value in [*bad, None]:
        with pytest.raises(InvalidAnswer):
            rt.answer(request.id, value, by=ANN)
    with pytest.raises(InvalidAnswer):
        rt.approve(request.id, by=ANN)
    assert rt.get(case.id).pending == request
    assert rt.answer(request.id, good, by=ANN).results["reply"].value == stored


def test_a_form_describes_its_answer_and_options_carry_their_labels(world):
    assert opened(world, asking(Interaction("FORM", "?"), Refund))[1].pending.schema["required"] == ["cents"]
    assert opened(world, asking(Interaction("CHOICE", "?", options={7: "Lamp"})))[1].pending.labels == ["Lamp"]


@pytest.mark.parametrize(
    ("addressed", "may", "may_not"), [({}, ANN, OPS), ({"role": "finance"}, BO, ANN), ({"assignee": "Eve"}, EVE, ANN)]
)
def test_only_those_asked_may_answer_or_edit_the_answer(world, addressed, may, may_not):
    rt, case = opened(world, asking(Interaction("TEXT", "Why?", **addressed)))
    with pytest.raises(NotAuthorized):
        rt.answer(case.pending.id, "Because", by=may_not)
    rt.answer(case.pending.id, "Because", by=may)
    with pytest.raises(NotAuthorized):
        rt.edit(case.id, "reply", "Other", by=may_not)
    assert rt.edit(case.id, "reply", "Other", by=may).pending.arguments == {"reply": "Other"}


def test_an_edit_cannot_pick_what_the_question_did_not_offer(world):
    rt, case = opened(world, asking(Interaction("SELECT_TARGET", "Order?", options=["mine", "also mine"])))
    rt.answer(case.pending.id, "mine", by=ANN)
    with pytest.raises(InvalidAnswer):
        rt.edit(case.id, "reply", "someone else's", by=ANN)
    assert rt.edit(case.id, "reply", "also mine", by=ANN).pending.arguments == {"reply": "also mine"}


def test_the_same_answer_again_is_no_error_and_another_is_stale(world):
    rt, case = opened(world, asking(Interaction("TEXT", "Why?")))
    answered = rt.answer(case.pending.id, "Because", by=ANN)
    assert rt.answer(case.pending.id, "Because", by=ANN) == answered
    with pytest.raises(StaleRequest):
        rt.answer(case.pending.id, "On reflection", by=ANN)


@pytest.mark.parametrize("default", ["none given", None])
def test_an_optional_question_takes_its_default_when_skipped_or_expired(world, default):
    domain = asking(Interaction("TEXT", "Why?", required=False, default=default), str | None)
    rt, skipped = opened(world, domain)
    assert skipped.pending.required is False
    assert rt.answer(skipped.pending.id, None, by=ANN).pending.arguments == {"reply": default}
    assert after(world, *opened(world, domain), days=7).pending.arguments == {"reply": default}


def test_a_required_question_that_expires_blocks_until_an_operator_asks_again(world):
    rt, case = opened(world, asking(Interaction("TEXT", "Why?", default="unused", expires=timedelta(hours=1))))
    case = after(world, rt, case, hours=1)
    assert (case.status, "reply" in case.results) == ("blocked", False)
    assert "expired" in case.reason
    assert rt.retry(case.id, by=OPS).pending.prompt == "Why?"


def test_an_expired_question_gives_way_to_another_allowed_action(world):
    domain = asking(Interaction("TEXT", "Why?"))
    domain.generate("reply", name="guess")(lambda: "guessed")
    assert after(world, *opened(world, domain), days=7).pending.arguments == {"reply": "guessed"}


def test_a_question_escalates_like_an_approval(world):
    rt, case = opened(world, asking(Interaction("TEXT", "?", escalate=[Escalation(timedelta(days=1), "director")])))
    after(world, rt, case, days=1)
    assert rt.answer(rt.inbox(DEE)[0].id, "Because", by=DEE).results["reply"].value == "Because"


def test_an_invalid_answer_goes_back_to_whoever_gave_it(world):
    domain = asking(Interaction("TEXT", "Why?", role="finance"))
    domain.validate("reply")(lambda reply: [Problem("too short")] if len(reply) < 3 else [])
    rt, case = opened(world, domain)
    case = rt.answer(case.pending.id, "No", by=BO)
    assert (case.pending.type, rt.inbox(BO), rt.inbox(ANN)) == ("FORM", [case.pending], [])


def test_a_question_that_is_not_an_interaction_blocks_the_case(world):
    _, case = opened(world, asking("Why?"))
    assert case.status == "blocked" and "Interaction" in case.reason
