"""The support agent: a model drafts, code checks and prices, and the customer confirms."""

from collections.abc import Callable
from datetime import timedelta

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel, ConfigDict

from examples.airline import prompts, rules, turns, writes
from examples.airline.facts import Account, Fares
from examples.airline.pricing import Quote, price
from examples.airline.proposals import (
    BagChange,
    Booking,
    Cancellation,
    Compensation,
    FlightChange,
    HandOver,
    PassengerChange,
    Proposal,
    Search,
)
from examples.airline.search import Offers, offers
from examples.airline.store import Airline, Receipt, Transfer
from examples.airline.wording import describe, verdict
from firmloop import Approval, Budget, Domain, Message, NotPerformed, Outcome, Problem

DRAFTERS: dict[str, tuple[type[Proposal], str]] = {
    "draft_booking": (Booking, "Book a trip, once flights, cabin, passengers, bags, insurance and payment are known."),
    "draft_flight_change": (FlightChange, "Change a reservation's flights or cabin, once the payment method is known."),
    "draft_bag_change": (BagChange, "Add checked bags to a reservation."),
    "draft_passenger_change": (PassengerChange, "Rename or replace a reservation's passengers."),
    "draft_cancellation": (Cancellation, "Cancel a reservation, once the customer has given a reason."),
    "draft_compensation": (Compensation, "Compensate a cancelled or delayed flight, if the customer asked for that."),
}
"""A tool for each kind of proposal, with what the chooser reads about it. Each gives the model one small schema."""


class Visit(BaseModel):
    """The task is empty, so it cannot name a customer. The customer is whoever starts the case."""

    model_config = ConfigDict(extra="forbid")


def build(airline: Airline) -> Domain:
    support = Domain("airline", task=Visit, goal=turns.handed_over, budget=Budget(steps=1000, model_calls=300))
    airports = sorted({code for each in airline.data.flights.values() for code in (each.origin, each.destination)})

    @support.lookup("account")
    def read_account(requester: str, conversation: list[Message]) -> Account:
        # Taking the conversation makes this run again for each message, so a chat left open never goes stale.
        with airline.books() as books:
            user = books.users.get(requester) or books.users.get(requester.casefold())
            if user is None:
                raise NotPerformed(f"{requester} is not a customer of this airline.", retry=False)
            return books.account(user.user_id)

    @support.say(when=turns.may_reply)
    def reply(
        account: Account,
        conversation: list[Message],
        outcomes: list[Outcome],
        intent: str | None,
        model: BaseChatModel,
        timetable: list[Offers] | None = None,
        receipt: Receipt | None = None,
        transfer: Transfer | None = None,
    ) -> str:
        """Write to the customer: answer, ask for a missing detail, refuse, or report an outcome."""
        verdicts = [verdict(each) for each in turns.closed_in(turns.turn(conversation), outcomes)]
        if transfer is not None:
            return "\n".join([*verdicts, turns.HANDED_OVER])
        facts = {"account": account, "timetable": timetable, "outcomes": outcomes, "latest_receipt": receipt}
        prose = model.invoke(prompts.prompt(prompts.REPLY, conversation, hint=intent, **facts)).text
        return "\n".join([*verdicts, prose])

    @support.generate("search", repeat=True, when=turns.may_act)
    def search_flights(account: Account, conversation: list[Message], model: BaseChatModel) -> Search | None:
        """Look up flights, times and fares between airports on given days."""
        messages = prompts.prompt(prompts.SEARCH, conversation, account=account, airports=airports)
        return prompts.fill_or_decline(model, Search, messages)

    @support.lookup("timetable")
    def read_timetable(search: Search, timetable: list[Offers] | None = None) -> list[Offers]:
        with airline.books() as books:
            return offers(books, [earlier.route for earlier in timetable or []] + search.routes)

    for name, (shape, description) in DRAFTERS.items():
        support.generate("proposal", name=name, repeat=True, when=turns.may_act)(drafter(shape, description))

    @support.lookup("fares")
    def read_fares(proposal: Proposal) -> Fares:
        with airline.books() as books:
            return books.fares(proposal)

    support.validate("proposal", name="airline_rules")(rules.check)

    @support.repair("proposal", attempts=2)
    def repair(
        proposal: Proposal,
        problems: list[Problem],
        account: Account,
        conversation: list[Message],
        model: BaseChatModel,
        timetable: list[Offers] | None = None,
    ) -> Proposal:
        facts = {"account": account, "timetable": timetable, "draft": proposal, "problems": problems}
        mended = prompts.fill(model, type(proposal), prompts.prompt(prompts.REPAIR, conversation, **facts))
        return mended.model_copy(update={"turn": proposal.turn})

    @support.effect(
        "receipt",
        per="proposal",
        arguments=quoted,
        preview=confirmation,
        approval=Approval(expires=timedelta(hours=1)),
        idempotent=True,
    )
    def carry_out(quote: Quote, key: str) -> Receipt:
        """Shall I go ahead with this?"""
        return writes.carry_out(airline, quote, key)

    @support.generate("handover", when=turns.may_act)
    def hand_over(conversation: list[Message], outcomes: list[Outcome], model: BaseChatModel) -> HandOver:
        """Pass the customer to a human agent, for what no other action covers. It ends the conversation."""
        return prompts.fill(model, HandOver, prompts.prompt(prompts.HAND_OVER, conversation, outcomes=outcomes))

    @support.effect("transfer", approval=Approval.automatic("It changes no booking."), idempotent=True)
    def queue_for_agent(handover: HandOver, account: Account, case_id: str, key: str) -> Transfer:
        """Put the customer in the queue for a human agent."""
        transfer = Transfer(summary=handover.summary, user_id=account.user.user_id, case_id=case_id)
        with airline.books(write=True) as books:
            books.transfers[key] = transfer
        return transfer

    return support


def drafter(shape: type[Proposal], description: str) -> Callable[..., Proposal | None]:
    def draft(
        account: Account,
        conversation: list[Message],
        outcomes: list[Outcome],
        intent: str | None,
        model: BaseChatModel,
        timetable: list[Offers] | None = None,
    ) -> Proposal | None:
        facts = {"account": account, "timetable": timetable, "outcomes": outcomes, "hint": intent}
        drafted = prompts.fill_or_decline(model, shape, prompts.prompt(prompts.DRAFT, conversation, **facts))
        if drafted is None:
            return None
        proposal = drafted.model_copy(update={"turn": turns.turn(conversation)})
        return None if turns.is_repeat(proposal, outcomes) else proposal

    draft.__doc__ = description
    return draft


def quoted(proposal: Proposal, account: Account, fares: Fares) -> dict[str, Quote]:
    return {"quote": price(proposal, account, fares)}


def confirmation(proposal: Proposal, account: Account, fares: Fares) -> str:
    return describe(price(proposal, account, fares), account.user, fares)
