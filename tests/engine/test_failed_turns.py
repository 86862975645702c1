"""Turns in which the domain's own tools fail: the customer is still answered, and is shown nothing of the insides."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from firmloop import Approval, Budget, Domain, DomainError, NotPerformed, Problem, Retry, SharedBudget
from firmloop.testing import ScriptedModel
from tests.engine.helpers import AT_ONCE, AUTOMATIC, after, in_turn, opened, recorded, sqlite_only
from tests.engine.shop import SORRY, Shop
from tests.support.refunds import ANN, BO, OPS

SECRET = "db7.internal refused the password"


def down():
    return NotPerformed(SECRET, retry=False)


def fallbacks(rt, case):
    return len(recorded(rt, case, "fallback_sent"))


# A short retry


def replying_after(*errors, backoff):
    domain, attempts = Domain("shop", goal=lambda: False), in_turn(*errors)
    domain.say(retry=Retry(backoff=backoff))(lambda: attempts() or "Hello")
    return domain


@pytest.mark.parametrize("is_async", [False, True])
def test_the_call_that_brought_a_message_waits_out_short_retries_so_no_worker_is_needed(world, is_async):
    rt, case = opened(world, replying_after(TimeoutError(), TimeoutError(), backoff=0.05), clock=None)
    case = asyncio.run(rt.asend(case.id, "Hi", by=ANN)) if is_async else rt.send(case.id, "Hi", by=ANN)
    assert (case.reply, fallbacks(rt, case), len(recorded(rt, case, "tool_failed"))) == ("Hello", 0, 2)
    assert (rt.verify().ok, rt.replay().ok) == (True, True)


@sqlite_only
@pytest.mark.parametrize(("failures", "backoff", "status"), [(3, 0.05, "failed"), (1, 6, "waiting")])
def test_when_retries_run_out_or_are_far_off_the_call_returns_the_fixed_sentence(world, failures, backoff, status):
    rt, case = opened(world, replying_after(*[TimeoutError()] * failures, backoff=backoff), clock=None)
    case = rt.send(case.id, "Hi", by=ANN)
    assert (case.status, case.reply, len(recorded(rt, case, "tool_failed"))) == (status, SORRY, failures)


@sqlite_only
def test_a_reply_that_says_staff_are_asked_is_waited_for_too(world):
    shop = Shop(approval=Approval(role="finance"))
    shop.on_reply = in_turn(TimeoutError())
    rt, case = opened(world, shop.domain, clock=None)
    assert rt.send(case.id, "Cancel A", by=ANN).reply == "A pending"


@sqlite_only
@pytest.mark.parametrize("staff", [False, True])
def test_an_approval_that_follows_a_reply_waits_for_the_next_reply_too(world, staff):
    shop = Shop(approval=Approval(role="finance" if staff else None))
    rt, case = opened(world, shop.domain, clock=None)
    request = [rt.send(case.id, "Cancel A", by=ANN) for _ in range(2)][-1].pending
    shop.on_reply = in_turn(TimeoutError())
    assert rt.approve(request.id, by=BO if staff else ANN).reply == "A done"


@sqlite_only
def test_a_repeated_message_waits_for_the_retry_that_its_first_call_left(world):
    domain = replying_after(TimeoutError(), backoff=1)
    left, case = opened(world, domain, clock=lambda: datetime.now(UTC))  # With a clock of its own it does not wait.
    assert left.send(case.id, "Hi", by=ANN, key="k").reply is None
    assert world.runtime(domain, clock=None).send(case.id, "Hi", by=ANN, key="k").reply == "Hello"


# The fixed sentence


@sqlite_only
@pytest.mark.parametrize("staff", [False, True])
def test_a_reply_that_an_approval_has_outdated_gives_way_to_the_fixed_sentence(world, staff):
    shop = Shop(approval=Approval(role="finance" if staff else None))
    rt, case = opened(world, shop.domain)
    case = [rt.send(case.id, "Cancel A", by=ANN) for _ in range(2)][-1]
    shop.on_reply = in_turn(down())
    assert (case.reply, rt.approve(case.pending.id, by=BO if staff else ANN).reply) == ("A pending", SORRY)


@sqlite_only
def test_a_question_about_a_confirmation_that_cannot_be_answered_gets_the_fixed_sentence(world):
    shop = Shop()
    rt, case = opened(world, shop.domain)
    rt.send(case.id, "Cancel A", by=ANN)
    shop.on_reply = in_turn(down())
    case = rt.send(case.id, "Is it free? Cancel A", by=ANN)
    assert (case.reply, rt.approve(case.pending.id, by=ANN).reply) == (SORRY, "A done")


def test_a_reply_that_fails_for_good_leaves_the_fixed_sentence_and_a_case_that_an_operator_can_retry(world):
    domain, attempts = Domain("shop", goal=lambda: False), in_turn(down())
    domain.say(lambda conversation: attempts() or f"You said {conversation[-1].text}")
    rt, case = opened(world, domain)
    case = rt.send(case.id, "Hello", by=ANN)
    assert (case.status, case.reply, SECRET in case.reason, fallbacks(rt, case)) == ("failed", SORRY, True, 1)
    assert (rt.retry(case.id, by=OPS).reply, rt.verify().ok, rt.replay().ok) == ("You said Hello", True, True)


@sqlite_only
@pytest.mark.parametrize(
    "budget",
    [Budget(model_calls=2), Budget(steps=2), Budget(shared=[SharedBudget("all", model_calls=2)])],
    ids=["model calls", "steps", "shared"],
)
def test_once_a_stated_budget_is_spent_each_message_gets_the_fixed_sentence_and_no_model_is_called(world, budget):
    rt, case = opened(world, Shop(budget=budget).domain)
    cases = [rt.send(case.id, "Hello", by=ANN) for _ in range(3)]
    assert [(each.status, each.reply) for each in cases[1:]] == [("blocked", SORRY)] * 2
    assert (cases[-1].used["model_calls"], fallbacks(rt, case)) == (2, 2)


@sqlite_only
@pytest.mark.parametrize(
    ("when", "status"), [(lambda: False, "waiting"), (lambda conversation: 1 / (not conversation), "blocked")]
)
@pytest.mark.parametrize("sentence", ["Einen Moment, bitte.", None])
def test_the_domains_own_sentence_is_given_when_no_reply_is_allowed_or_a_rule_breaks(world, when, status, sentence):
    domain = Domain("laden", goal=lambda: False, fallback_reply=sentence)
    domain.say(when=when)(lambda: "Hallo")
    rt, case = opened(world, domain)
    case = rt.send(case.id, "Hallo", by=ANN)
    assert (case.status, case.reply, bool(case.reason), rt.replay().ok) == (status, sentence, True, True)


@sqlite_only
def test_the_graph_shows_the_fixed_sentence_among_its_messages(world):
    domain = Domain("shop", goal=lambda: False)
    domain.say(lambda: in_turn(down())())
    rt, case = opened(world, domain)
    state = rt.graph.invoke({"messages": ["Hello"]}, {"configurable": {"thread_id": case.id}}, context={"actor": ANN})
    assert [(each["type"], each["content"]) for each in state["messages"]] == [("human", "Hello"), ("ai", SORRY)]


def test_a_blank_sentence_is_refused():
    with pytest.raises(DomainError, match="fallback_reply="):
        Domain("shop", goal="done", fallback_reply=" ")


@sqlite_only
def test_a_yes_whose_outcome_cannot_be_told_gets_the_fixed_sentence(world):
    shop = Shop()
    rt, case = opened(world, shop.domain)
    request = rt.send(case.id, "Cancel A", by=ANN).pending
    shop.on_reply = in_turn(down())
    assert (rt.send(case.id, "yes", by=ANN, answers=request.id).reply, shop.cancelled) == (SORRY, ["A"])
    assert rt.send(case.id, "Well?", by=ANN).reply == "A done"


@sqlite_only
def test_a_reply_that_fails_during_a_wait_leaves_the_fixed_sentence_and_the_request(world):
    shop = Shop(approval=Approval(role="finance"))
    rt, case = opened(world, shop.domain)
    request = rt.send(case.id, "Cancel A", by=ANN).pending
    shop.on_reply = in_turn(down())
    case = rt.send(case.id, "Why?", by=BO)
    assert (case.status, case.reply, case.pending, rt.replay().ok) == ("waiting", SORRY, request, True)


@sqlite_only
@pytest.mark.parametrize(("seconds", "meanwhile"), [(5, None), (600, SORRY)])
def test_the_fixed_sentence_bridges_only_a_long_wait_for_a_retry(world, seconds, meanwhile):
    domain, attempts = Domain("shop", goal=lambda: False), in_turn(TimeoutError())
    domain.say(retry=Retry(backoff=seconds))(lambda: attempts() or "Hello")
    rt, case = opened(world, domain)
    assert rt.send(case.id, "Hello", by=ANN).reply == meanwhile
    assert after(world, rt, case, seconds=seconds).reply == "Hello"


@sqlite_only
def test_a_suspension_does_not_put_off_the_retry_of_a_reply(world):
    shop = Shop()
    rt, case = opened(world, shop.domain)
    request = rt.send(case.id, "Cancel A", by=ANN).pending
    rt.suspend(by=OPS, reason="Stocktaking")
    shop.on_reply = in_turn(TimeoutError())
    rt.approve(request.id, by=ANN)
    assert after(world, rt, case, milliseconds=1).reply is None  # A worker looks at a suspended case at once.
    assert after(world, rt, case, seconds=2).reply == "A pending"


# Lookups


def test_a_lookup_that_fails_is_an_outcome_and_nothing_that_could_read_it_goes_ahead(world):
    shop, reads = Shop(approval=AUTOMATIC), in_turn(None, down())
    shop.domain.lookup("frozen")(lambda conversation: reads() or False)
    shop.domain.effect("noted", approval=AUTOMATIC, when=lambda conversation, frozen=None: conversation and not frozen)(
        lambda: None
    )
    rt, case = opened(world, shop.domain, chooser=lambda case, allowed: min(allowed, key="reply".__eq__))
    case = rt.send(case.id, "Cancel A", by=ANN)
    assert (case.status, case.reply, "noted" in case.results) == ("waiting", "frozen failed, A done", False)
    assert shop.told[0].reason == "It could not be looked up."
    assert ("noted" in rt.send(case.id, "Again", by=ANN).results, rt.verify().ok, rt.replay().ok) == (True, True, True)


@sqlite_only
def test_a_draft_is_not_passed_by_a_validator_whose_optional_lookup_failed(world):
    shop = Shop(approval=AUTOMATIC)
    shop.domain.lookup("barred")(lambda: in_turn(down())())
    shop.domain.validate("order")(lambda order, barred=(): [])
    rt, case = opened(world, shop.domain)
    assert (rt.send(case.id, "Cancel A", by=ANN).reply, shop.cancelled) == ("barred failed", [])


@sqlite_only
def test_a_lookup_that_fails_at_the_gate_fails_the_approved_proposal(world):
    shop, errors = Shop(preview=lambda fee: fee), []
    shop.domain.lookup("fee")(lambda: in_turn(*errors)() or 5)
    rt, case = opened(world, shop.domain)
    request = rt.send(case.id, "Cancel A", by=ANN).pending
    errors.append(down())
    assert (rt.approve(request.id, by=ANN).reply, shop.cancelled) == ("fee failed, A failed", [])
    errors.clear()
    assert rt.approve(rt.send(case.id, "Cancel A", by=ANN).pending.id, by=ANN).reply == "A done"


@sqlite_only
def test_a_lookup_that_every_reply_needs_fails_the_case_so_that_an_operator_sees_it(world):
    domain, reads = Domain("shop", goal=lambda: False), in_turn(down())
    domain.lookup("name")(lambda: reads() or "Ann")
    domain.say(lambda name: f"Hello {name}")
    rt, case = opened(world, domain)
    case = rt.send(case.id, "Hello", by=ANN)
    assert (case.status, case.reply, rt.send(case.id, "Hello?", by=ANN).reply) == ("failed", SORRY, "Hello Ann")


# What a customer is not shown


@sqlite_only
@pytest.mark.parametrize("broken", ["generate", "lookup", "validate", "effect"])
def test_an_exceptions_text_is_in_the_audit_and_in_no_outcome(world, broken):
    def tool(kind, value):
        if kind == broken:
            raise NotPerformed(SECRET) if kind == "effect" else ConnectionError(SECRET)
        return value

    domain = Domain("shop", goal=lambda: False)
    domain.generate("order", on_request=True, retry=AT_ONCE)(lambda: tool("generate", "A"))
    domain.lookup("record", retry=AT_ONCE)(lambda order: tool("lookup", 1))
    domain.validate("order", retry=AT_ONCE)(lambda order, record: tool("validate", []))
    domain.effect("receipt", per="order", approval=AUTOMATIC, retry=AT_ONCE)(lambda order: tool("effect", 1))
    domain.say(lambda outcomes: str(outcomes))
    rt, case = opened(world, domain)
    reply = rt.send(case.id, "Cancel A", by=ANN).reply
    errors = recorded(rt, case, "effect_failed" if broken == "effect" else "tool_failed")
    assert ("It could not be" in reply, SECRET in reply, SECRET in errors[-1].data["error"]) == (True, False, True)


@sqlite_only
@pytest.mark.parametrize("chooser", [lambda case, allowed: "?", ScriptedModel(down(), repeat=True)])
def test_a_chooser_that_gives_up_leads_to_the_reply_or_the_hand_over_and_never_to_a_list_of_tools(world, chooser):
    shop = Shop()
    rt, case = opened(world, shop.domain, chooser=chooser)
    case = rt.send(case.id, "Cancel A", by=ANN)
    assert (case.pending, case.reply, shop.cancelled) == (None, "chooser failed", [])
    case = rt.send(case.id, "human", by=ANN)
    assert (case.status, len(shop.queued), rt.replay().ok) == ("completed", 1, True)


@sqlite_only
def test_a_draft_that_does_not_repeat_is_no_form_either_and_is_made_anew_for_the_next_message(world):
    domain, amounts = Domain("shop", goal="paid"), in_turn(-1, 5)
    domain.generate("amount", when=lambda conversation: conversation)(lambda: amounts())
    domain.validate("amount")(lambda amount: [Problem("It is negative.")] if amount < 0 else [])
    domain.effect("paid", approval=Approval(expires=timedelta(days=1)))(lambda amount: amount)
    domain.say(lambda new_outcomes: new_outcomes[0].reason)
    rt, case = opened(world, domain)
    case = rt.send(case.id, "Refund me", by=ANN)
    assert (case.pending, case.reply) == (None, "It is negative.")
    assert (rt.send(case.id, "Try again", by=ANN).pending.arguments, rt.replay().ok) == ({"amount": 5}, True)
