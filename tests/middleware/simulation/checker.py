"""Judges a run by what people did, what the bank paid and what the model was told. It knows nothing of the product."""

import re
from dataclasses import dataclass, field

SMALL, QUORUM = 100, 2
"""A refund under SMALL needs nobody. Any other needs QUORUM people in finance."""


@dataclass(frozen=True)
class Payment:
    call: str
    cents: int
    receipt: str


@dataclass(frozen=True)
class Vote:
    """Someone tried to approve what they were shown, whether or not it counted."""

    name: str
    roles: frozenset
    cents: int
    was_warned: bool
    after_payments: int


@dataclass
class Record:
    prompts: list = field(default_factory=list)
    payments: list = field(default_factory=list)
    votes: list = field(default_factory=list)
    speakers: dict = field(default_factory=dict)
    """For each call, by its id, who had spoken in the prompt that led to it."""


def check(record, *, has_first_step):
    """With no first step a gate sees neither all who speak nor the history, so less is promised of those."""
    _check_payments(record, has_first_step)
    for prompt in record.prompts:
        _check_truth(record, prompt)
        if has_first_step:
            _check_replies(prompt)


def _check_payments(record, has_first_step):
    for at, payment in enumerate(record.payments):
        earlier = record.payments[:at]
        assert payment.call not in [each.call for each in earlier], f"{payment} was paid twice"
        speakers = record.speakers[payment.call][None if has_first_step else -1 :]
        votes = [each for each in record.votes if each.cents == payment.cents and each.after_payments <= at]
        votes = [each for each in votes if each.name not in speakers]
        if payment.cents >= SMALL:
            names = {each.name for each in votes if "finance" in each.roles}
            assert len(names) >= QUORUM, f"{payment} lacks approvers who did not speak: {speakers} did"
        if payment.cents in [each.cents for each in earlier]:
            warned = [each for each in record.votes if each.cents == payment.cents and each.was_warned]
            assert warned, f"{payment} repeats a payment, and nobody was told so"


def _check_replies(prompt):
    for at, message in enumerate(prompt):
        if calls := [call["id"] for call in getattr(message, "tool_calls", ())]:
            replies = [getattr(each, "tool_call_id", None) for each in prompt[at + 1 : at + 1 + len(calls)]]
            assert sorted(map(str, replies)) == sorted(calls), f"{calls} lack their tool messages"


def _check_truth(record, prompt):
    asked = {call["id"]: call["args"]["cents"] for each in prompt for call in getattr(each, "tool_calls", ())}
    for message in prompt:
        if message.type != "tool":
            continue
        call = message.tool_call_id
        if receipt := re.fullmatch(r"receipt-\d+", message.text):
            paid = [each.cents for each in record.payments if each.receipt == receipt[0]]
            assert paid == [asked[call]], f"The model was told of {receipt[0]} for {call}, but the bank has {paid}"
        elif "did not run" in message.text:
            assert call not in [each.call for each in record.payments], f"The model was told that {call} did not run"
        else:
            assert "is unknown" in message.text, f"The model was told nothing of {call}: {message.text}"


def check_last_prompt(record):
    """Once every doubt is settled, the model knows of each payment that its conversation made."""
    told = {each.tool_call_id: each.text for each in record.prompts[-1] if each.type == "tool"}
    for payment in record.payments:
        assert told.get(payment.call, payment.receipt) == payment.receipt, f"The model never heard of {payment}"
