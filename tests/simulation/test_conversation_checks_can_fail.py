"""As test_checker_can_fail.py, for conversations."""

import pytest

from firmloop import Domain
from firmloop.cases.events.effects import EffectUnknown
from firmloop.cases.fold import rules
from firmloop.policy import failed_outcomes, fallback, messages
from tests.simulation.conversations import Conversations
from tests.simulation.machine import ConversationMachine
from tests.simulation.stories import check_caught, story
from tests.simulation.terms import DAY, HUMAN, Terms

# Sabotage


def ignore(kind, option):
    def ignore_an_option(patch):
        declare = getattr(Domain, kind)
        patch.setattr(Domain, kind, lambda domain, name, **given: declare(domain, name, **{**given, option: None}))

    return ignore_an_option


def read_only_the_first_word(patch):
    patch.setattr(messages, "as_typed", lambda text: text.split(",")[0])


def never_say_the_fixed_sentence(patch):
    patch.setattr(fallback, "reply", lambda plan, context: [])


def pass_errors_on(patch):
    closed = failed_outcomes._without_value

    def with_the_error(context, result, reason):
        (failure,) = context.case.workflow.failures.values()
        return closed(context, result, context.read(failure.error).decode())

    patch.setattr(failed_outcomes, "_without_value", with_the_error)


def forget_a_doubt(patch):
    def forget(case, event):
        case.workflow.claim = case.workflow.consent = None

    patch.setitem(rules.RULES, EffectUnknown, forget)
    patch.setattr("firmloop.cases.fold.check_transition", lambda *states: None)


# Stories


def says_yes_but(simulation):
    simulation.say()
    simulation.answer_in_words(text="yes, but less")


def moves_after_a_refund(simulation):
    simulation.hurry()
    simulation.shop(account="B")
    simulation.hurry()


def asks_again_during_a_doubt(simulation):
    simulation.hurry(bank=["loses_reply"])
    simulation.hurry()


def leaves_during_a_doubt(simulation):
    simulation.hurry(bank=["loses_reply"], then=HUMAN)


def meets_a_model_that_is_down(simulation):
    simulation.upset(("model", ["raises"] * 3))
    simulation.say(text="hello")


def gives_up_on_a_model_that_is_down(simulation):
    meets_a_model_that_is_down(simulation)
    for _ in range(3):
        simulation.tick(after=DAY)
    simulation.cancel()


def meets_a_shop_that_is_down(simulation):
    simulation.upset(("shop", ["down"] * 3))
    simulation.say(text="hello")


BREAKS = [
    (read_only_the_first_word, says_yes_but, "unapproved"),
    (ignore("lookup", "once"), moves_after_a_refund, "another customer"),
    (forget_a_doubt, asks_again_during_a_doubt, "overtook"),
    (ignore("effect", "hands_over"), leaves_during_a_doubt, "not handed over"),
    (never_say_the_fixed_sentence, meets_a_model_that_is_down, "unanswered"),
    (never_say_the_fixed_sentence, gives_up_on_a_model_that_is_down, "unanswered"),
    (pass_errors_on, meets_a_shop_that_is_down, "leaked"),
]


@pytest.mark.parametrize(("sabotage", "moves", "verdict"), BREAKS)
def test_a_broken_safeguard_is_caught(sabotage, moves, verdict, monkeypatch):
    check_caught(sabotage, {"of": Conversations, "converses": True}, moves, verdict, ConversationMachine, monkeypatch)


def test_no_reply_is_owed_if_the_case_is_cancelled_while_one_is_on_its_way():
    with story(Conversations, converses=True, pay=Terms(backoff=5)) as simulation:
        meets_a_model_that_is_down(simulation)
        simulation.cancel()
        view = simulation.people.get("case0")
    assert (view.status, view.reply) == ("cancelled", None)
