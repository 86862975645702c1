"""The life of a turn: every message gets a reply or a Request."""

from datetime import timedelta
from itertools import count

import pytest

from firmloop import (
    Actor,
    Approval,
    Budget,
    Domain,
    DomainError,
    Interaction,
    Invalid,
    NotFound,
    NotPerformed,
    Problem,
    StaleRequest,
)
from firmloop.ledger.ledger import Ledger
from firmloop.testing import ScriptedModel, explore
from tests.engine.helpers import AT_ONCE, AUTOMATIC, after, in_turn, opened, recorded, sqlite_only
from tests.engine.shop import Shop, said_last
from tests.support.refunds import ANN, BO, OPS, kinds

CY = Actor("cy", roles={"finance"})


def confirmed(rt, case, text):
    return rt.approve(rt.send(case.id, text, by=ANN).pending.id, by=ANN)


# What cannot be done


@pytest.mark.parametrize(
    ("errors", "reason"),
    [
        ([NotPerformed("Picked.", retry=False)], "Picked."),
        ([NotPerformed("Port 80 is shut.")] * 3, "It could not be carried out."),
        ([KeyError()], "KeyError"),
    ],
)
def test_a_refused_effect_is_an_outcome_and_the_next_request_is_served(world, errors, reason):
    shop = Shop(retry=AT_ONCE, refusals=LookupError)
    shop.on_cancel = in_turn(*errors)
    rt, case = opened(world, shop.domain)
    case = confirmed(rt, case, "Cancel A")
    assert (case.status, case.reply, shop.told[0].reason) == ("waiting", "A failed", reason)
    assert (confirmed(rt, case, "Cancel B").reply, confirmed(rt, case, "Cancel A").reply) == ("B done", "A done")
    assert (shop.cancelled, len(set(shop.keys)), rt.verify().ok, rt.replay().ok) == (["B", "A"], 3, True, True)


@sqlite_only
def test_a_refused_hand_over_is_an_outcome_and_is_sent_with_a_new_key_when_asked_for_again(world):
    shop = Shop()
    shop.on_queue = in_turn(NotPerformed("We are closed.", retry=False))
    rt, case = opened(world, shop.domain)
    assert rt.send(case.id, "human", by=ANN).reply == "handed_over failed"
    assert (rt.send(case.id, "human", by=ANN).status, len(set(shop.keys))) == ("completed", 2)
    assert rt.artifacts(case.id) == []


@sqlite_only
def test_a_generator_that_insists_on_what_was_refused_does_not_reach_the_receiver_again(world):
    domain, calls = Domain("shop", goal=lambda: False), []
    domain.generate("order", repeat=True, when=lambda conversation: conversation)(lambda: "A")

    @domain.effect("receipt", per="order", approval=AUTOMATIC, refusals=ValueError)
    def cancel(order):
        calls.append(order)
        raise ValueError("No.")

    domain.say(lambda outcomes: outcomes[-1].fate)
    rt, case = opened(world, domain)
    assert (rt.send(case.id, "Cancel it", by=ANN).reply, calls) == ("failed", ["A"])


@sqlite_only
@pytest.mark.parametrize("fix", ["repair", "ask"])
def test_a_draft_that_cannot_be_repaired_is_an_outcome_and_no_form(world, fix):
    shop = Shop()
    shop.domain.validate("order")(lambda order: [] if order == "A" else [Problem("No such order.", fix=fix)])
    shop.domain.repair("order", attempts=1)(lambda order: order + "?")
    rt, case = opened(world, shop.domain)
    case = rt.send(case.id, "Cancel Z", by=ANN)
    assert (case.pending, [(each.fate, each.reason) for each in shop.told]) == (None, [("failed", "No such order.")])
    assert confirmed(rt, case, "Cancel A").reply == "A done"


@sqlite_only
def test_a_lookup_that_breaks_on_a_draft_fails_only_that_draft(world):
    shop = Shop(preview=lambda record: record)
    shop.domain.lookup("record", retry=AT_ONCE)(lambda order: {"A": "a chair"}[order])
    rt, case = opened(world, shop.domain)
    assert rt.send(case.id, "Cancel Z", by=ANN).reply == "Z failed"
    assert rt.send(case.id, "Cancel A", by=ANN).pending.preview == "a chair"


@sqlite_only
def test_a_generator_that_keeps_failing_is_an_outcome_and_gets_its_attempts_again(world):
    domain = Domain("shop", goal=lambda: False)
    draft = in_turn(*[ValueError("Not JSON.")] * 3, "A")
    domain.generate("order", on_request=True, retry=AT_ONCE)(lambda: draft())
    domain.effect("receipt", per="order", approval=Approval())(lambda order: None)
    domain.say(lambda new_outcomes: new_outcomes[0].reason)
    rt, case = opened(world, domain)
    assert rt.send(case.id, "Cancel A", by=ANN).reply == "It could not be drafted."
    assert rt.send(case.id, "Try again", by=ANN).pending.arguments == {"order": "A"}


# Withdrawing


@sqlite_only
def test_a_valid_draft_goes_to_its_approval_with_no_second_choice(world):
    offered = []
    rt, case = opened(world, Shop().domain, chooser=lambda case, allowed: offered.append(allowed) or "propose")
    assert rt.send(case.id, "Cancel A", by=ANN).pending.arguments == {"order": "A"}
    assert rt.send(case.id, "No! Cancel B", by=ANN).pending.arguments == {"order": "B"}
    assert offered == [["propose", "reply"]] * 2


@sqlite_only
def test_a_chooser_that_picks_the_reply_after_a_withdrawal_is_heeded_and_strands_no_draft(world):
    domain = Domain("shop", goal=lambda: False)
    domain.generate("order", on_request=True)(lambda conversation: said_last(conversation)[-1])  # It trusts the pick.
    domain.effect("receipt", per="order", approval=Approval())(lambda order: None)
    domain.say(lambda new_outcomes: new_outcomes[-1].fate)
    rt, case = opened(world, domain, chooser=in_turn("generate_order", "say", "generate_order"))
    assert rt.send(case.id, "Cancel A", by=ANN).pending.arguments == {"order": "A"}
    case = rt.send(case.id, "Stop", by=ANN)
    assert (case.reply, case.pending) == ("withdrawn", None)
    assert rt.send(case.id, "Cancel B", by=ANN).pending.arguments == {"order": "B"}


def test_the_requesters_message_withdraws_what_a_role_was_to_approve(world):
    shop = Shop(approval=Approval(role="finance"))
    rt, case = opened(world, shop.domain)
    request = rt.send(case.id, "Cancel A", by=ANN).pending
    assert rt.send(case.id, "Stop", by=ANN).reply == "A withdrawn"
    with pytest.raises(StaleRequest):
        rt.approve(request.id, by=BO)


def test_a_message_withdraws_what_is_approved_and_not_yet_claimed(world):
    shop = Shop(not_before=world.clock.now + timedelta(days=1))
    rt, case = opened(world, shop.domain)
    confirmed(rt, case, "Cancel A")
    assert rt.send(case.id, "Stop", by=ANN).reply == "A withdrawn"
    assert (after(world, rt, case, days=2).status, shop.cancelled, rt.verify().ok) == ("waiting", [], True)


@sqlite_only
def test_a_message_withdraws_a_draft_that_was_never_shown_and_the_question_about_it(world):
    shop = Shop(preview=lambda why: why)
    shop.domain.ask("why")(lambda order: Interaction("TEXT", f"Why {order}?"))
    rt, case = opened(world, shop.domain)
    assert rt.send(case.id, "Cancel A", by=ANN).pending.prompt == "Why A?"
    assert rt.send(case.id, "No. Cancel B", by=ANN).pending.prompt == "Why B?"


@sqlite_only
@pytest.mark.parametrize(("texts", "kept"), [(["Cancel A"], True), (["Cancel B"], False), (["Hm", "Cancel A"], False)])
def test_votes_and_clock_carry_over_only_to_the_same_proposal_in_the_same_turn(world, texts, kept):
    rt, case = opened(world, Shop(approval=Approval(role="finance", quorum=2)).domain)
    first = rt.approve(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=BO).pending
    world.clock.advance(days=1)
    second = [rt.send(case.id, text, by=ANN) for text in texts][-1].pending
    assert (second.approvers, second.expires_at == first.expires_at) == (["bo"] if kept else [], kept)
    assert (rt.approve(second.id, by=CY).pending is None) is kept


@sqlite_only
def test_the_vote_of_an_operators_substitute_does_not_carry_over(world):
    rt, case = opened(world, Shop(approval=Approval(role="finance", quorum=2)).domain)
    first = rt.send(case.id, "Cancel A", by=ANN).pending
    rt.reassign(first.id, to="dan", by=OPS)
    rt.approve(first.id, by=Actor("dan"))
    second = rt.send(case.id, "Cancel A", by=ANN).pending
    assert second.approvers == []


def test_an_approvers_message_is_answered_and_leaves_the_approval_open(world):
    shop = Shop(approval=Approval(role="finance"))
    rt, case = opened(world, shop.domain)
    request = rt.send(case.id, "Cancel A", by=ANN).pending
    case = rt.send(case.id, "Why?", by=BO)
    assert (case.status, case.pending, case.reply) == ("waiting", request, "A pending")
    assert (rt.approve(request.id, by=BO).reply, rt.replay().ok) == ("A done", True)


@sqlite_only
def test_a_reply_that_fails_while_an_approval_is_open_does_not_hold_the_effect_up(world):
    shop = Shop(approval=Approval(role="finance"))
    rt, case = opened(world, shop.domain)
    request = rt.send(case.id, "Cancel A", by=ANN).pending
    shop.on_reply = in_turn(NotPerformed("The model refuses.", retry=False))
    assert rt.send(case.id, "Why?", by=BO).status == "waiting"
    assert rt.approve(request.id, by=BO).reply == "A done"


# Saying no


@sqlite_only
def test_the_requesters_own_no_holds_until_they_next_write(world):
    rt, case = opened(world, Shop().domain)
    case = rt.reject(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=ANN)
    assert (case.pending, case.reply) == (None, "A rejected")
    assert rt.send(case.id, "Cancel A", by=OPS).pending is None
    assert confirmed(rt, case, "Cancel A").reply == "A done"


@sqlite_only
def test_someone_elses_no_needs_an_operator(world):
    rt, case = opened(world, Shop(approval=Approval(role="finance")).domain)
    rt.reject(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=BO)
    assert rt.send(case.id, "Cancel A", by=ANN).reply == "A rejected"
    rt.retry(case.id, by=OPS)
    assert rt.send(case.id, "Cancel A", by=ANN).pending.arguments == {"order": "A"}


@sqlite_only
@pytest.mark.parametrize("draft", [lambda: 5, lambda conversation: 5], ids=["fixed", "from the conversation"])
def test_an_own_no_to_something_that_does_not_repeat_is_lifted_too(world, draft):
    domain = Domain("shop", goal="paid")
    domain.generate("amount", when=lambda conversation: conversation)(draft)
    domain.effect("paid", approval=Approval())(lambda amount: amount)
    domain.say(lambda: "As you wish.")
    rt, case = opened(world, domain)
    assert rt.reject(rt.send(case.id, "Refund me", by=ANN).pending.id, by=ANN).reply == "As you wish."
    assert confirmed(rt, case, "After all").status == "completed"


# Who the customer is


@sqlite_only
@pytest.mark.parametrize("repeat", [False, True])
def test_a_customer_is_established_once_after_a_wrong_try_and_stays_so_when_they_move(world, repeat):
    domain, zips = Domain("shop", goal=lambda: False), {"80280": "ethan", "11111": "mia"}
    domain.generate("zip", repeat=repeat, when=lambda conversation: conversation)(
        lambda conversation: said_last(conversation).split()[-1]
    )

    @domain.lookup("user", once=True)
    def find(zip):
        if zip not in zips:
            raise Invalid(Problem("No such customer.", fix="deny"))
        return zips[zip]

    domain.generate("move", on_request=True)(
        lambda user, conversation: said_last(conversation).partition("to ")[2] or None
    )
    domain.effect("moved", per="move", approval=Approval())(lambda user, move: zips.clear() or user)
    domain.say(lambda user=None: f"Hello {user}")
    rt, case = opened(world, domain)
    assert [rt.send(case.id, text, by=ANN).reply for text in ("00000", "80280", "11111")] == [
        "Hello None",
        "Hello ethan",
        "Hello ethan",
    ]
    rt.reject(rt.send(case.id, "Move to Rome", by=ANN).pending.id, by=ANN)
    for city in ("Oslo", "Bern"):
        case = confirmed(rt, case, f"Move to {city}")
    assert (case.reply, case.results["moved"].version, rt.replay().ok) == ("Hello ethan", 2, True)
    assert [each.fate for each in rt.artifacts(case.id) if each.result == "zip"][-1] == "done"


@sqlite_only
def test_tools_can_tell_the_requesters_messages_however_the_name_was_spelled(world):
    domain = Domain("shop", goal=lambda: False)
    domain.say(lambda conversation, requester: str(conversation[-1].by == requester))
    rt, case = opened(world, domain)
    assert [rt.send(case.id, "Hello", by=by).reply for by in (Actor(ANN.name.upper()), OPS)] == ["True", "False"]


# Budgets


@sqlite_only
@pytest.mark.parametrize(("budget", "replies"), [(None, 30), (Budget(model_calls=50), 25)])
def test_the_default_budget_is_for_a_turn_and_a_stated_one_for_the_case(world, budget, replies):
    rt, case = opened(world, Shop(budget=budget).domain)
    for _ in range(30):
        rt.send(case.id, "Hello", by=ANN)
    assert len(recorded(rt, case, "replied")) == replies


@sqlite_only
def test_a_runaway_model_is_stopped_and_the_customer_is_still_answered(world):
    domain, numbers = Domain("shop", goal=lambda: False), count()
    domain.generate("note", on_request=True)(lambda: next(numbers))
    domain.effect("noted", per="note", approval=AUTOMATIC)(lambda note: None)
    domain.say(lambda: "Enough.")
    rt, case = opened(world, domain)
    case = rt.send(case.id, "Go", by=ANN)
    assert (case.status, case.reply, case.used["model_calls"]) == ("waiting", "Enough.", 41)


@sqlite_only
@pytest.mark.parametrize(("more", "calls"), [({}, 1), ({"then_reply": True}, 1), ({"then_reply": False}, 2)])
def test_a_model_chooses_once_for_a_turn_unless_it_says_that_more_was_asked_for(world, more, calls):
    model = ScriptedModel({"action": "propose", **more}, {"action": "reply"})
    rt, case = opened(world, Shop().domain, chooser=model)
    assert (confirmed(rt, case, "Cancel A").reply, model.calls) == ("A done", calls)


@sqlite_only
def test_a_case_is_not_completed_before_the_last_message_is_answered(world):
    rt, case = opened(world, Shop().domain, chooser=lambda case, allowed: allowed[0 if "hand_over" in allowed else -1])
    case = rt.send(case.id, "human", by=ANN)
    assert (case.status, case.reply) == ("completed", "How can I help?")


@sqlite_only
def test_a_message_gives_a_chooser_that_gave_up_another_try(world):
    rt, case = opened(world, Shop().domain, chooser=in_turn("?", "?", "?", "propose"))
    assert rt.send(case.id, "Cancel A", by=ANN).reply == "chooser failed"
    assert rt.send(case.id, "Cancel B", by=ANN).pending.arguments == {"order": "B"}


# Confirming in words


@pytest.mark.parametrize("text", ["yes", " YES! ", "Go  ahead."])
def test_a_yes_approves_the_senders_own_approval_once_and_no_tool_reads_it(world, text):
    shop = Shop()
    rt, case = opened(world, shop.domain)
    request = rt.send(case.id, "Cancel A", by=ANN).pending
    for _ in range(2):
        assert rt.send(case.id, text, by=ANN, answers=request.id).reply == "A done"
    assert (shop.cancelled, kinds(rt, case).count("message")) == (["A"], 1)
    assert recorded(rt, case, "approved")[0].data["reason"] == text


@sqlite_only
@pytest.mark.parametrize("text", ["yes, but only the lamp", "yes?", "yes...", "no", "yes\nno", "not ok"])
def test_anything_but_a_whole_yes_is_a_message(world, text):
    shop = Shop()
    rt, case = opened(world, shop.domain)
    request = rt.send(case.id, "Cancel A", by=ANN).pending
    assert (rt.send(case.id, text, by=ANN, answers=request.id).reply, shop.cancelled) == ("A withdrawn", [])


@sqlite_only
@pytest.mark.parametrize(
    ("approval", "by"),
    [
        (Approval(role="finance"), BO),
        (Approval(role="finance", allow_self=True), Actor("ann", roles={"finance"})),
        (Approval(users=["bo"]), BO),
        (Approval(), OPS),
    ],
)
def test_a_yes_gives_no_approval_but_the_senders_own(world, approval, by):
    shop = Shop(approval=approval)
    rt, case = opened(world, shop.domain)
    rt.send(case.id, "yes", by=by, answers=rt.send(case.id, "Cancel A", by=ANN).pending.id)
    assert (shop.cancelled, "approved" in kinds(rt, case)) == ([], False)


@sqlite_only
def test_a_yes_to_an_earlier_request_approves_nothing_and_one_to_no_request_is_refused(world):
    shop = Shop()
    rt, case = opened(world, shop.domain)
    first = rt.send(case.id, "Cancel A", by=ANN).pending
    rt.send(case.id, "Cancel B", by=ANN)
    with pytest.raises(NotFound):
        rt.send(case.id, "yes", by=ANN, answers="another-case:7-abcdef")
    assert (rt.send(case.id, "yes", by=ANN, answers=first.id).reply, shop.cancelled) == ("A withdrawn, B withdrawn", [])


@sqlite_only
def test_the_domain_says_what_a_yes_is(world):
    domain = Domain("laden", goal="paid", yeses=["Ja", "sí"])
    domain.effect("paid", approval=Approval())(lambda: 1)
    rt, case = opened(world, domain)
    case = rt.send(case.id, "yes", by=ANN, answers=case.pending.id)
    assert rt.send(case.id, "JA.", by=ANN, answers=case.pending.id).status == "completed"
    with pytest.raises(DomainError, match="yeses="):
        Domain("laden", goal="paid", yeses=["ja", " "])


# Exploring


def test_explore_reports_a_message_that_can_go_unanswered():
    def findings(**options):
        domain = Domain("shop", goal=lambda: False)
        domain.generate("user", when=lambda conversation: conversation)(find_user)
        domain.say(**options)(lambda: "Hello")
        return [each for each in explore(domain).findings if each.kind == "unanswered"]

    def find_user(conversation) -> str | None: ...

    (finding,) = findings(when=lambda user: True)
    assert (finding.severity, finding.path[-1], findings()) == ("error", "find_user gives None", [])


# Cost


@sqlite_only
def test_a_draft_is_compared_with_earlier_rejections_without_making_its_arguments_for_each(world):
    made, counts = [], []
    shop = Shop(
        approval=Approval(role="finance"),
        arguments=lambda order: made.append(order) or {"order": order},
        preview=lambda conversation: len(conversation),
    )
    rt, case = opened(world, shop.domain)
    for number in range(8):
        rt.reject(rt.send(case.id, f"Cancel {number}", by=ANN).pending.id, by=BO)
        counts.append(made.count(str(number)))
    assert counts[1] == counts[-1]
    assert [rt.send(case.id, f"Cancel {number}", by=ANN).reply for number in (0, 5)] == ["0 rejected", "5 rejected"]


@sqlite_only
@pytest.mark.parametrize("chooser", [None, ScriptedModel({"action": "propose"}, repeat=True)], ids=["first", "model"])
def test_a_turn_reads_no_more_events_as_the_case_grows_if_no_tool_takes_its_history(world, chooser, monkeypatch):
    domain, numbers, read = Domain("shop", goal=lambda: False), count(), []
    domain.generate("note", name="propose", on_request=True)(
        lambda new_outcomes: None if new_outcomes else next(numbers)
    )
    domain.effect("noted", per="note", approval=AUTOMATIC)(lambda note: None)
    domain.say(lambda new_outcomes: str([each.value for each in new_outcomes]))
    rt, case = opened(world, domain, chooser=chooser)
    monkeypatch.setattr("firmloop.graph.display.SHOWN_MESSAGES", 10)  # So that this short case outgrows it.
    events, counts = Ledger.events, []
    monkeypatch.setattr(Ledger, "events", lambda *given: read.extend(found := events(*given)) or found)
    for number in range(60):
        read.clear()
        assert rt.send(case.id, "Note this", by=ANN).reply == str([number])
        counts.append(len(read))
    assert 0 < counts[-1] <= counts[35]


@sqlite_only
def test_a_tool_that_changes_its_conversation_does_not_change_what_the_next_one_sees(world):
    domain = Domain("shop", goal=lambda: False)
    domain.say(when=lambda conversation: not conversation.clear())(lambda conversation: str(len(conversation)))
    rt, case = opened(world, domain)
    assert [rt.send(case.id, "Hello", by=ANN).reply for _ in range(2)] == ["1", "3"]
