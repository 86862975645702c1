"""The support agent: a model drafts, code checks and prices, and the customer confirms."""

from datetime import timedelta

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel

from examples.airline import prompts, proposals, rules, writes
from examples.airline.facts import Account, Fares
from examples.airline.pricing import Quote, price
from examples.airline.proposals import HandOver, Proposal, Search
from examples.airline.search import Offers, offers
from examples.airline.store import Airline, Receipt, Transfer
from examples.airline.wording import describe, verdict
from firmloop import Approval, Domain, Message, NotPerformed, Outcome

ACTIONS = {
    "booking": (proposals.Booking, "Book a trip, once flights, passengers, bags, insurance and payment are known."),
    "flight_change": (proposals.FlightChange, "Change a reservation's flights or cabin, once the payment is known."),
    "bag_change": (proposals.BagChange, "Add checked bags to a reservation."),
    "passenger_change": (proposals.PassengerChange, "Rename or replace a reservation's passengers."),
    "cancellation": (proposals.Cancellation, "Cancel a reservation, once the customer has given a reason."),
    "compensation": (proposals.Compensation, "Compensate a cancelled or delayed flight, if the customer asked."),
}
"""Each action's schema, and what the chooser reads about it."""
HANDED_OVER = "I am handing you over to a human agent. Please hold on."


class Visit(BaseModel, extra="forbid"):
    """The task is empty, so it cannot name a customer. The customer is whoever starts the case."""


def build(airline: Airline) -> Domain:
    support = Domain("airline", task=Visit, goal="transfer")
    support.chooser(instructions=prompts.CHOOSE, view=overview)

    @support.lookup("account")
    def read_account(requester: str, conversation: list[Message]) -> Account:
        # Taking the conversation makes this run again for each message, so a chat left open never goes stale.
        with airline.books() as books:
            user = books.users.get(requester) or books.users.get(requester.casefold())
            if user is None:
                raise NotPerformed(f"{requester} is not a customer of this airline.", retry=False)
            return books.account(user.user_id)

    @support.generate("search", on_request=True)
    def search_flights(account: Account, conversation: list[Message], model: BaseChatModel) -> Search:
        """Look up flights, times and fares between airports on given days."""
        messages = prompts.prompt(prompts.SEARCH, conversation, account, airports=airline.data.airports)
        return Search.model_validate(model.with_structured_output(Search).invoke(messages))

    @support.lookup("timetable")
    def read_timetable(search: Search, timetable: list[Offers] | None = None) -> list[Offers]:
        with airline.books() as books:
            return offers(books, [earlier.route for earlier in timetable or []] + search.routes)

    def read_fares(draft: Proposal) -> Fares:
        with airline.books() as books:
            return books.fares(draft)

    def carry_out(quote: Quote, key: str) -> Receipt:
        """Shall I go ahead with this?"""
        return writes.carry_out(airline, quote, key)

    for name, (schema, description) in ACTIONS.items():
        support.action(
            name,
            schema,
            carry_out,
            description=description,
            prompt=lambda account, timetable=None: prompts.briefing(prompts.DRAFT, account, timetable=timetable),
            lookups={"fares": read_fares},
            validate=lambda draft, account, fares: rules.check(draft, account, fares),
            arguments=lambda draft, account, fares: {"quote": price(draft, account, fares)},
            preview=lambda draft, account, fares: describe(price(draft, account, fares), account.user, fares),
            approval=Approval(expires=timedelta(hours=1)),
            idempotent=True,
            result="receipt",
        )

    def hand_over(summary: str, account: Account, case_id: str, key: str) -> Transfer:
        """Pass the customer to a human agent, for what no other action covers. It ends the conversation."""
        with airline.books(write=True) as books:
            books.transfers[key] = transfer = Transfer(summary=summary, user_id=account.user.user_id, case_id=case_id)
        return transfer

    support.action(
        "hand_over",
        HandOver,
        hand_over,
        prompt=prompts.HAND_OVER,
        approval=Approval.automatic("It changes no booking."),
        idempotent=True,
        hands_over=True,
        result="transfer",
    )

    @support.say
    def reply(
        account: Account,
        conversation: list[Message],
        new_outcomes: list[Outcome],
        intent: str | None,
        model: BaseChatModel,
        timetable: list[Offers] | None = None,
        receipt: Receipt | None = None,
        transfer: Transfer | None = None,
    ) -> str:
        """Only talk: answer a question, ask for a missing detail, or report an outcome. It changes nothing."""
        verdicts = [verdict(each) for each in new_outcomes if each.result.removesuffix("_draft") in ACTIONS]
        if transfer is not None:
            return "\n".join([*verdicts, HANDED_OVER])
        facts = {"timetable": timetable, "outcomes": new_outcomes, "latest_receipt": receipt}
        prose = model.invoke(prompts.prompt(prompts.REPLY, conversation, account, hint=intent, **facts)).text
        return "\n".join([*verdicts, prose])

    return support


def overview(account: Account, timetable: list[Offers] | None = None) -> dict[str, object]:
    return {"reservations": list(account.trips), "routes_searched": [each.route for each in timetable or []]}
