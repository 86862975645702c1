from uuid import uuid4

import pytest
from pydantic import TypeAdapter

from examples.airline.pricing import price
from examples.airline.proposals import Proposal
from examples.airline.rules import check
from examples.airline.store import Airline
from examples.airline.writes import carry_out


class Desk:
    """The rules, prices and writes, with no loop around them."""

    def __init__(self, airline):
        self.airline = airline

    def facts(self, user_id, draft):
        proposal = TypeAdapter(Proposal).validate_python(draft)
        with self.airline.books() as books:
            return proposal, books.account(user_id), books.fares(proposal)

    def problems(self, user_id, draft):
        return check(*self.facts(user_id, draft))

    def quote(self, user_id, draft):
        return price(*self.facts(user_id, draft))

    def do(self, user_id, draft):
        return carry_out(self.airline, self.quote(user_id, draft), str(uuid4()))


@pytest.fixture
def airline(tmp_path):
    return Airline.open(folder=tmp_path)


@pytest.fixture
def desk(airline):
    return Desk(airline)
