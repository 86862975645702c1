"""Where the conversation stands. These narrow the Policy, so that even a poor model comes to an answer."""

from itertools import takewhile

from examples.airline.proposals import HandOver, Proposal
from examples.airline.store import Transfer
from firmloop import Message, Outcome

MOST_DENIALS_IN_A_ROW = 5
HANDED_OVER = "I am handing you over to a human agent. Please hold on."


def turn(conversation: list[Message]) -> int:
    return sum(message.role == "user" for message in conversation)


def closed_in(number: int, outcomes: list[Outcome]) -> list[Outcome]:
    return [each for each in outcomes if each.result == "proposal" and each.value["turn"] == number]


def fates(proposal: Proposal, outcomes: list[Outcome]) -> list[str]:
    value = proposal.model_dump(mode="json")
    return [each.fate for each in outcomes if each.value == value]


def since_last_write(outcomes: list[Outcome]) -> list[Outcome]:
    return list(takewhile(lambda each: each.fate != "done", reversed(outcomes)))


def is_repeat(proposal: Proposal, outcomes: list[Outcome]) -> bool:
    """One message gets one answer to one proposal. Only a denial may have been overtaken, by a later write."""
    return bool(set(fates(proposal, outcomes)) - {"denied"} or fates(proposal, since_last_write(outcomes)))


def may_reply(
    outcomes: list[Outcome],
    proposal: Proposal | None = None,
    handover: HandOver | None = None,
    transfer: Transfer | None = None,
) -> bool:
    """A valid proposal goes straight to the customer, and a hand-over to the queue, with no talk in between."""
    return (proposal is None or "done" in fates(proposal, outcomes)) and (handover is None or transfer is not None)


def may_act(
    conversation: list[Message],
    outcomes: list[Outcome],
    proposal: Proposal | None = None,
    handover: HandOver | None = None,
) -> bool:
    if not conversation or handover is not None or not may_reply(outcomes, proposal):
        return False
    return len(since_last_write(closed_in(turn(conversation), outcomes))) < MOST_DENIALS_IN_A_ROW


def handed_over(transfer: Transfer, conversation: list[Message]) -> bool:
    return conversation[-1].role == "assistant" and conversation[-1].text.endswith(HANDED_OVER)
