"""Turns that end with nothing for the customer to confirm, and in which they must still hear something."""

from dataclasses import dataclass
from datetime import timedelta

import pytest

from firmloop import Approval, Conflict, Domain, Interaction, Problem
from firmloop.testing import ScriptedModel, crash_everywhere, explore
from tests.engine.helpers import AUTOMATIC, after, in_turn, opened, sqlite_only
from tests.engine.shop import SORRY, Shop
from tests.support.refunds import ANN, BO, OPS


def signing_up(approval, *, goal="member", says_after=False):
    domain = Domain("club", goal=goal)
    domain.effect("member", approval=approval, when=lambda conversation: bool(conversation))(lambda: "M1")
    domain.say(when=lambda member=None: says_after and member is not None)(lambda: "Welcome")
    return domain


def joined(rt, case):
    case = rt.send(case.id, "Sign me up", by=ANN)
    return rt.send(case.id, "yes", by=ANN, answers=case.pending.id) if case.pending else case


@sqlite_only
@pytest.mark.parametrize("approval", [AUTOMATIC, Approval()], ids=["a message", "a yes"])
@pytest.mark.parametrize(("goal", "status"), [("member", "completed"), (lambda: False, "waiting")])
def test_an_effect_after_which_no_reply_is_allowed_gets_the_fixed_sentence_and_explore_reports_it(
    world, approval, goal, status
):
    domain = signing_up(approval, goal=goal)
    rt, case = opened(world, domain)
    case = joined(rt, case)
    assert (case.status, case.reply, rt.verify().ok, rt.replay().ok) == (status, SORRY, True, True)
    assert "unanswered" in [each.kind for each in explore(domain).findings]
    assert "unanswered" not in [each.kind for each in explore(signing_up(AUTOMATIC, says_after=True)).findings]


@sqlite_only
def test_a_chooser_that_picks_completion_after_a_yes_lets_the_reply_go_first(world):
    rt, case = opened(world, signing_up(Approval(), says_after=True), chooser=lambda case, allowed: allowed[-1])
    case = joined(rt, case)
    assert (case.status, case.reply) == ("completed", "Welcome")
    with pytest.raises(Conflict, match="Start a new case"):
        rt.send(case.id, "Thanks", by=ANN)


def test_the_customer_is_told_once_that_staff_are_asked(world):
    shop = Shop(approval=Approval(role="finance"))
    rt, case = opened(world, shop.domain)
    case = rt.send(case.id, "Cancel A", by=ANN)
    assert (case.reply, shop.told[0].reason) == ("A pending", "It waits for approval.")
    assert not case.pending.audience.admits(ANN)
    assert after(world, rt, case, hours=1).head == case.head
    assert (rt.approve(case.pending.id, by=BO).reply, rt.replay().ok) == ("A done", True)


@pytest.mark.parametrize("fails_once", [False, True])
def test_a_yes_that_must_wait_for_an_exclusive_key_is_told_so_and_runs_later(world, fails_once):
    shop = Shop(exclusive=lambda order: order)
    rt, holder = opened(world, shop.domain)
    shop.on_cancel = in_turn(TimeoutError())
    doubt = rt.approve(rt.send(holder.id, "Cancel A", by=ANN).pending.id, by=ANN).pending

    case = rt.send(rt.start({}, by=ANN).id, "Cancel A", by=ANN)
    shop.on_reply = in_turn(TimeoutError() if fails_once else None)
    rt.send(case.id, "yes", by=ANN, answers=case.pending.id)
    case = after(world, rt, case, seconds=2)
    assert (case.reply, case.waiting_for[0].kind, shop.cancelled) == ("A pending", "exclusive", [])
    assert rt.send(case.id, "What holds it up?", by=OPS).reply == "A pending"

    rt.resolve(doubt.id, performed=True, value="done", by=OPS, reason="It is in the log.")
    assert (after(world, rt, case, seconds=1).reply, shop.cancelled, rt.replay().ok) == ("A done", ["A"], True)


def test_crash_everywhere_takes_the_news_of_an_unknown_outcome_for_no_change_of_path():
    def scenario(runtime):
        shop = Shop()
        rt = runtime(shop.domain)
        request = rt.send(rt.start({}, by=ANN).id, "Cancel A", by=ANN, key="first").pending
        rt.approve(request.id, by=ANN)
        return shop.cancelled

    assert [each.kind for each in crash_everywhere(scenario).findings] == ["needs_person"]


def asking_staff():
    shop = Shop(when=lambda allowed: allowed)

    @shop.domain.ask("allowed")
    def ask_finance(order: str) -> Interaction:
        return Interaction("CONFIRM", "Is this one a fraud?", role="finance")

    return shop


@sqlite_only
@pytest.mark.parametrize("allowed", [True, False])
def test_the_customer_is_told_once_that_staff_are_asked_a_question_and_hears_what_follows(world, allowed):
    shop = asking_staff()
    rt, case = opened(world, shop.domain)
    case = rt.send(case.id, "Cancel A", by=ANN)
    assert (case.reply, shop.told[0].reason) == ("A pending", "It waits for someone's answer.")
    assert after(world, rt, case, hours=1).head == case.head

    case = rt.answer(case.pending.id, allowed, by=BO)
    assert case.pending.audience.admits(ANN) if allowed else (case.reply, case.pending) == ("How can I help?", None)
    assert rt.replay().ok


@sqlite_only
def test_a_message_withdraws_what_staff_are_asked_about_with_a_reason_that_suits_the_customer(world):
    shop = asking_staff()
    rt, case = opened(world, shop.domain)
    rt.send(case.id, "Cancel A", by=ANN)
    assert rt.send(case.id, "Cancel B", by=ANN).reply == "A withdrawn, B pending"
    assert shop.told[0].reason == "A new message arrived before it was carried out."


@sqlite_only
def test_a_question_to_staff_about_no_draft_is_pending_in_each_reply(world):
    domain = Domain("desk", goal="vip")
    question = Interaction("CONFIRM", "A VIP?", role="finance")
    domain.ask("vip", name="ask_vip", when=lambda conversation: bool(conversation))(lambda: question)
    domain.say(lambda new_outcomes: " ".join(f"{each.result} {each.fate}" for each in new_outcomes) or "Hello")
    rt, case = opened(world, domain)
    assert [rt.send(case.id, text, by=ANN).reply for text in ("Hi", "Well?")] == ["vip pending"] * 2


@dataclass
class Credit:
    cents: int


def crediting(**options):
    domain = Domain("credits", goal=lambda: False)
    domain.action("credit", Credit, lambda cents: None, idempotent=True, **options)
    domain.say(lambda new_outcomes: " ".join(each.reason or each.fate for each in new_outcomes) or "Hello")
    return domain


@sqlite_only
def test_the_customer_is_told_that_an_actions_editors_are_asked_to_correct_its_draft(world):
    domain = crediting(editors="finance", validate=lambda cents: [Problem("Too much.", fix="ask")] * (cents > 50))
    model = ScriptedModel({"action": "draft_credit"}, {"draft": {"cents": 900}})
    rt, case = opened(world, domain, model=model)
    case = rt.send(case.id, "Credit me 900", by=ANN)
    assert (case.reply, case.pending.audience.admits(ANN)) == ("It waits for a correction.", False)

    request = rt.answer(case.pending.id, {"cents": 50}, by=BO).pending
    assert (request.arguments, rt.approve(request.id, by=ANN).reply, rt.replay().ok) == ({"cents": 50}, "done", True)


@sqlite_only
def test_asking_staff_when_no_reply_is_allowed_gets_the_fixed_sentence_and_explore_reports_it(world):
    domain = signing_up(Approval(role="finance"), says_after=True)
    rt, case = opened(world, domain)
    case = rt.send(case.id, "Sign me up", by=ANN)
    assert (case.reply, rt.approve(case.pending.id, by=BO).reply, rt.replay().ok) == (SORRY, "Welcome", True)
    (finding,) = [each for each in explore(domain).findings if each.kind == "unanswered"]
    assert finding.path[-1].startswith("the requester says")


@pytest.mark.parametrize(("hands_over", "kinds"), [(True, []), (False, ["unattended"])])
def test_explore_warns_of_neither_an_actions_idle_repair_nor_an_automatic_hand_over(hands_over, kinds):
    domain = Domain("line", goal="ticket")
    options = {"result": "ticket", "approval": AUTOMATIC, "hands_over": hands_over, "idempotent": True}
    domain.action("pass_on", Credit, lambda cents: "T-1", **options)
    domain.say(lambda: "Hello")
    assert [each.kind for each in explore(domain, paths=10).findings] == kinds


# A message about what was waiting


@pytest.mark.parametrize("approval", [Approval(), Approval(role="finance")], ids=["their own", "staff's"])
def test_a_message_after_which_the_same_is_proposed_again_is_answered_and_the_reply_hears_of_no_withdrawal(
    world, approval
):
    shop = Shop(approval=approval)
    rt, case = opened(world, shop.domain)
    first = rt.send(case.id, "Cancel A", by=ANN).pending
    case = rt.send(case.id, "Will it go to my card? Cancel A", by=ANN)
    assert (case.reply, case.pending.arguments, case.pending.id != first.id) == ("A pending", {"order": "A"}, True)
    assert after(world, rt, case, hours=1).head == case.head

    case = rt.approve(case.pending.id, by=BO if approval.role else ANN)
    assert (case.reply, shop.cancelled, rt.verify().ok, rt.replay().ok) == ("A done", ["A"], True, True)


@sqlite_only
def test_a_confirmation_that_looks_the_same_is_no_answer_even_if_the_facts_behind_it_have_changed(world):
    shop = Shop(when=lambda stock: stock > 0)
    shop.domain.lookup("stock")(lambda conversation: len(conversation))
    rt, case = opened(world, shop.domain)
    assert [rt.send(case.id, "Cancel A", by=ANN).reply for _ in range(2)] == [None, "A pending"]


@sqlite_only
def test_a_new_confirmation_is_answer_enough(world):
    rt, case = opened(world, Shop().domain)
    cases = [rt.send(case.id, f"Cancel {order}", by=ANN) for order in "AAB"]
    assert [each.reply for each in cases] == [None, "A pending", None]


@sqlite_only
def test_the_chooser_is_told_how_to_keep_a_proposal_only_when_the_message_withdrew_one(world):
    model = ScriptedModel(*[{"action": "draft_credit"}, {"draft": {"cents": 5}}] * 2)
    rt, case = opened(world, crediting(), model=model)
    rt.send(case.id, "Credit me 5", by=ANN)
    case = rt.send(case.id, "Will it go to my card?", by=ANN)
    assert ["If the user still wants it" in model.prompts[at][0].text for at in (0, 2)] == [False, True]
    assert (case.reply, rt.send(case.id, "yes", by=ANN, answers=case.pending.id).reply) == (
        "It waits for approval.",
        "done",
    )


@sqlite_only
@pytest.mark.parametrize("pick", ["draft_pass_on", "nothing that is allowed"])
def test_a_message_that_comes_before_the_last_reply_of_a_hand_over_does_not_hand_over_again(world, pick):
    domain, tickets, attempts = Domain("line", goal="ticket"), [], in_turn(TimeoutError())
    options = {"result": "ticket", "approval": AUTOMATIC, "hands_over": True}
    domain.action("pass_on", Credit, lambda cents: tickets.append(cents) or "T-1", **options)
    domain.say(lambda: attempts() or "Goodbye")
    first = {"action": "draft_pass_on", "then_reply": True}
    model = ScriptedModel({"draft": {"cents": 1}}, {"draft": {"cents": 2}})
    rt, case = opened(world, domain, model=model, chooser=in_turn(first, *[pick] * 3))
    assert (rt.send(case.id, "A person, please", by=ANN).reply, tickets) == (None, [1])
    case = rt.send(case.id, "Hello?", by=ANN)
    assert (case.status, case.reply, tickets) == ("completed", "Goodbye", [1])


@sqlite_only
def test_the_customer_hears_when_what_staff_approved_has_yet_to_run(world):
    shop = Shop(approval=Approval(role="finance"), not_before=world.clock.now + timedelta(days=1))
    rt, case = opened(world, shop.domain)
    case = rt.approve(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=BO)
    assert (case.reply, shop.told[0].reason) == ("A pending", "It is approved, and has yet to run.")
