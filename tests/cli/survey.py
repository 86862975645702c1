"""Domains for the command line's tests: one that asks every type of question, and small ones with one trait each."""

from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel

from firmloop import Approval, Domain, Interaction, Message


class Address(BaseModel):
    street: str
    floor: int
    lift: bool = False
    door: Literal["front", "back"] = "front"


survey = Domain("survey", task=dict, goal="address")


@survey.ask("name")
def ask_name(task: dict) -> Interaction:
    return Interaction("TEXT", "What is your name?")


@survey.ask("size")
def ask_size(name: str) -> Interaction:
    return Interaction("CHOICE", "How many?", options=[2, 1, 10])


@survey.ask("account")
def ask_account(size: int) -> Interaction:
    return Interaction("SELECT_TARGET", "Which account?", options={"acc-1": "Savings", "acc-2": "Current"})


@survey.ask("news")
def ask_news(account: str) -> Interaction:
    return Interaction("CONFIRM", "Send you news?", required=False, default=False)


@survey.ask("agreed")
def ask_agreed(news: bool) -> Interaction:
    return Interaction("REVIEW_DIFF", "Agree to these terms?", target={"before": "one\ntwo", "after": "one\nthree"})


@survey.ask("address")
def ask_address(agreed: bool) -> Interaction:
    return Interaction("FORM", "Where do you live?")


@survey.validate("address")
def check_address(address: Address) -> list:
    return []


def previewing() -> Domain:
    """Asks approval for the task itself, with its `preview` as the preview."""
    domain = Domain("previewing", task=dict[str, Any], goal="done")

    @domain.effect("done", approval=Approval(), preview=lambda task: task.get("preview"))
    def do(task: dict[str, Any]) -> str:
        print("a line from the domain's own code")
        return "done"

    return domain


class Payment(BaseModel):
    amount: Decimal


payments = Domain("payments", task=Payment, goal="paid")


@payments.effect("paid", approval=Approval())
def pay(task: Payment) -> Decimal:
    return task.amount


chat = Domain("chat", task=dict, goal=lambda conversation: any(each.text == "bye" for each in conversation))


@chat.say()
def reply(conversation: list[Message]) -> str:
    return f"You said {conversation[-1].text}" if conversation else "Hello"
