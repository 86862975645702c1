"""One declaration that drafts, validates, repairs, previews, confirms and runs."""

import asyncio
from dataclasses import dataclass

import pytest
from langchain_core.tools import tool
from pydantic import BaseModel
from typing_extensions import TypedDict

from firmloop import Approval, Domain, DomainError, Invalid, Problem
from firmloop.testing import ScriptedModel
from firmloop.tools.registry import Registry
from tests.engine.helpers import AUTOMATIC, opened, recorded, sqlite_only, started
from tests.support.refunds import ANN, BO, OPS

pytestmark = sqlite_only


class Cancellation(BaseModel):
    """Cancel an order."""

    order_id: str
    reason: str = "none"


class Shipped(Exception):
    pass


def desk():
    domain = Domain("desk", goal=lambda: False)
    domain.lookup("customer")(lambda requester: requester.upper())
    domain.say(lambda new_outcomes: "; ".join(f"{each.fate}: {each.reason}" for each in new_outcomes) or "Hello")
    return domain


def picks(name):
    return {"action": f"draft_{name}", "then_reply": True}


def drafts(order_id):
    return {"draft": {"order_id": order_id}}


def test_an_action_goes_from_a_faulty_draft_to_a_call_under_its_own_name(world):
    domain, calls, orders = desk(), [], {"A1": {"total": 30}}

    def cancel_order(customer: str, order_id: str, key: str, notify: bool = True) -> str:
        calls.append((customer, order_id, notify, bool(key)))
        return "cancelled"

    def find(order_id: str) -> dict[str, int]:
        if order_id not in orders:
            raise Invalid(f"There is no order {order_id}.")
        return orders[order_id]

    domain.action(
        "cancel",
        Cancellation,
        cancel_order,
        prompt=lambda customer: f"You serve {customer}.",
        lookups={"order": find},
        validate=lambda order: [Problem("Too dear.", fix="deny")] if order["total"] > 100 else [],
        preview=lambda draft, order: f"{draft.order_id}: ${order['total']} back",
    )
    model = ScriptedModel(picks("cancel"), drafts("a-1"), drafts("A1"))
    rt, case = opened(world, domain, model=model)
    request = rt.send(case.id, "Cancel a-1", by=ANN).pending
    assert (request.tool, request.preview, calls) == ("cancel", "A1: $30 back", [])
    case = rt.approve(request.id, by=ANN)
    assert (calls, case.results["cancel_result"].value) == ([("ANN", "A1", True, True)], "cancelled")
    assert [each.data["tool"] for each in recorded(rt, case, "effect_succeeded")] == ["cancel"]
    chosen, drafted, repaired = (prompt[0].text for prompt in model.prompts)
    assert "draft_cancel: Cancel an order." in chosen and drafted.startswith("You serve ANN.")
    assert repaired.startswith("You serve ANN.") and "There is no order a-1." in repaired


def test_actions_that_are_declared_in_a_loop_keep_their_own_prompts_and_functions(world):
    domain, calls = desk(), []
    for name in ("cancel", "hold"):
        domain.action(name, Cancellation, lambda order_id, name=name: calls.append(name), prompt=f"Be sure to {name}.")
    model = ScriptedModel(picks("hold"), drafts("A1"))
    rt, case = opened(world, domain, model=model)
    rt.approve(rt.send(case.id, "Hold A1", by=ANN).pending.id, by=ANN)
    assert (calls, model.prompts[1][0].text.partition("\n")[0]) == (["hold"], "Be sure to hold.")


@dataclass
class AsDataclass:
    order_id: str


class AsDict(TypedDict):
    order_id: str


def refuse(order_id: str) -> str:
    """Cancel an order."""
    raise Shipped(f"{order_id} has shipped.")


async def arefuse(order_id: str) -> str:
    await asyncio.sleep(0)
    return refuse(order_id)


@pytest.mark.parametrize(
    ("schema", "function"),
    [(AsDataclass, refuse), (AsDict, arefuse), (Cancellation, tool(refuse)), (Cancellation, lambda **it: refuse("A1"))],
)
def test_a_named_exception_is_a_refusal_that_the_reply_can_explain(world, schema, function):
    domain = desk()
    domain.action("cancel", schema, function, refusals=[Shipped, KeyError], approval=AUTOMATIC)
    rt, case = opened(world, domain, model=ScriptedModel(picks("cancel"), drafts("A1")))
    assert rt.send(case.id, "Cancel A1", by=ANN).reply == "failed: A1 has shipped."


@pytest.mark.parametrize(("error", "status"), [(Shipped("No."), "failed"), (ValueError("Lost."), "waiting")])
def test_any_effect_can_name_its_refusals_and_another_exception_leaves_the_outcome_unknown(world, error, status):
    def fail():
        raise error

    world.on_pay = fail
    rt, case = started(world, refusals=Shipped)
    case = rt.approve(case.pending.id, by=BO)
    assert (case.status, case.pending is None, len(world.keys)) == (status, status == "failed", 1)


@pytest.mark.parametrize("second", [[drafts("A1")], [drafts("a1"), drafts("A1"), {"action": "say"}]])
def test_one_message_does_not_get_the_same_thing_done_twice_even_by_way_of_a_repair(world, second):
    domain, calls = desk(), []

    def check(order_id):
        return [] if order_id.isupper() else [Problem("Not an id.")]

    domain.action("cancel", Cancellation, lambda order_id: calls.append(order_id), validate=check, approval=AUTOMATIC)
    pick = {"action": "draft_cancel"}
    rt, case = opened(world, domain, model=ScriptedModel(pick, drafts("A1"), pick, *second))
    assert (rt.send(case.id, "Cancel A1", by=ANN).reply[:4], calls) == ("done", ["A1"])


def test_nothing_is_drafted_while_the_function_lacks_an_input(world):
    domain = desk()
    domain.lookup("user", when=lambda conversation: len(conversation) > 1)(lambda: "ethan")
    domain.action("cancel", Cancellation, lambda user, order_id: None)
    rt, case = opened(world, domain, model=ScriptedModel(picks("cancel"), drafts("A1")))
    assert rt.send(case.id, "Cancel A1", by=ANN).reply == "Hello"
    assert rt.send(case.id, "I am Ethan", by=ANN).pending.arguments == {"user": "ethan", "order_id": "A1"}


class ForAnyone(BaseModel):
    customer: str


@pytest.mark.parametrize(
    ("schema", "function", "options", "complaint"),
    [
        (ForAnyone, lambda customer: None, {}, "both a field of its draft and an input"),
        (Cancellation, lambda order: None, {}, "takes order, which no tool produces"),
        (dict, refuse, {}, "must be a Pydantic model"),
        (Cancellation, refuse, {"refusal": Shipped}, "Did you mean refusals"),
        (Cancellation, refuse, {"refusals": Exception}, "includes a lost answer"),
        (Cancellation, refuse, {"refusals": [OSError]}, "includes a lost answer"),
        (Cancellation, refuse, {"refusals": "Shipped"}, "must be an exception class"),
        (Cancellation, refuse, {"prompt": 1}, "must be text or a function"),
    ],
)
def test_a_mistake_in_an_action_is_named_before_any_case_runs(world, schema, function, options, complaint):
    domain = desk()
    with pytest.raises(DomainError, match=complaint):
        domain.action("cancel", schema, function, **options)
        Registry(domain)


def test_a_changed_rule_of_an_action_is_newer_code(world):
    def digest(rule):
        domain = desk()
        domain.action("cancel", Cancellation, refuse, approval=rule)
        return Registry(domain).plan.digest

    def own(order_id):
        return Approval()

    assert digest(own) == digest(own) != digest(lambda order_id: Approval(role="finance"))


def test_models_are_told_which_messages_are_not_the_customers(world):
    domain = desk()
    domain.action("cancel", Cancellation, lambda order_id: order_id)
    model = ScriptedModel({"action": "say"}, picks("cancel"), drafts("A1"))
    rt, case = opened(world, domain, model=model)
    rt.send(case.id, "Cancel B2", by=OPS)
    rt.send(case.id, "Cancel A1", by=ANN)
    note, _, request = (each.text for each in model.prompts[-1][1:])
    assert (note.startswith(f"[A note from {OPS.name}, who is not the user."), request) == (True, "Cancel A1")
    assert f'{{"{OPS.name}, who is not the user": "Cancel B2"}}' in model.prompts[-2][1].text


@dataclass
class Undescribed:
    order_id: str


@pytest.mark.parametrize(
    ("schema", "docstring", "prompt"),
    [
        (Cancellation, None, "Cancel an order."),
        (Cancellation, "Call it off?", "Call it off?"),
        (Undescribed, None, "Run cancel?"),
    ],
)
def test_the_customer_is_asked_in_the_words_of_the_function_or_else_the_schema(world, schema, docstring, prompt):
    def cancel_order(order_id: str) -> None: ...

    domain, cancel_order.__doc__ = desk(), docstring
    domain.action("cancel", schema, cancel_order, description="Pick this only if they insist.")
    rt, case = opened(world, domain, model=ScriptedModel(picks("cancel"), drafts("A1")))
    assert rt.send(case.id, "Cancel A1", by=ANN).pending.prompt == prompt
