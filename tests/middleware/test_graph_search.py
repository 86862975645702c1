"""Which gates a graph is taken to hold."""

from typing import Literal

from firmloop.integration.graph_search import held_by
from firmloop.middleware import Gate
from tests.middleware.shop import FINANCE


class Held:
    pass


NAMED, IN_THE_SAME_MODULE = Held(), Held()


def check() -> list:
    return [] if NAMED else ["No."]


def test_a_gates_validator_leads_to_what_it_names_and_not_to_the_rest_of_its_module(shop):
    with shop.gated({"refund": Gate(FINANCE, validate=check)}) as gate:
        assert held_by(gate, [IN_THE_SAME_MODULE, NAMED]) == [NAMED]


def test_an_annotation_does_not_lead_to_what_other_annotations_hold():
    other = Held()
    assert Literal[other].__args__ == (other,)
    assert held_by([Literal["a"]], [other]) == []
