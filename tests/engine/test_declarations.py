"""A mistake in a domain is named no later than when the Runtime is built."""

from datetime import timedelta

import pytest
from langchain_core.tools import tool

from firmloop import (
    Approval,
    Budget,
    Domain,
    DomainError,
    Escalation,
    Interaction,
    Invalid,
    Problem,
    Retry,
    SharedBudget,
)
from tests.engine.helpers import AUTOMATIC, opened, sqlite_only, started
from tests.support.refunds import BO, Order

pytestmark = sqlite_only


async def eventually_false():
    return False


def yields():
    yield 1


def unresolvable() -> "Missing": ...  # noqa: F821


@pytest.mark.parametrize(
    ("named", "kind", "result", "options", "function"),
    [
        ("ordr.*order", "generate", "note", {}, lambda ordr: 1),
        ("ordr", "generate", "note", {}, lambda ordr=None: 1),
        ("ordr", "generate", "note", {"when": lambda ordr: True}, lambda: 1),
        ("cycle", "generate", "note", {}, lambda note: 1),
        ("approval=", "effect", "mail", {}, lambda: 1),
        ("approval=", "effect", "mail", {"approval": None}, lambda: 1),
        ("approval=", "effect", "mail", {"approval": "finance"}, lambda: 1),
        ("approval=", "effect", "mail", {"approval": False}, lambda: 1),
        ("aproval.*approval", "effect", "mail", {"aproval": Approval()}, lambda: 1),
        ("idempotent=", "effect", "mail", {"approval": AUTOMATIC, "idempotent": "yes"}, lambda: 1),
        ("cost=", "effect", "mail", {"approval": AUTOMATIC, "cost": -1}, lambda: 1),
        ("per order", "effect", "mail", {"approval": AUTOMATIC, "per": "order"}, lambda: 1),
        ("compensates refund", "effect", "mail", {"approval": AUTOMATIC, "compensates": "refund"}, lambda: 1),
        ("order", "effect", "mail", {"approval": AUTOMATIC, "reconcile": lambda order: 1}, lambda: 1),
        ("model", "effect", "mail", {"approval": AUTOMATIC}, lambda model: 1),
        ("intent", "effect", "mail", {"approval": AUTOMATIC}, lambda intent: 1),
        ("intent", "lookup", "stock", {}, lambda intent: 1),
        ("key", "generate", "note", {}, lambda key: 1),
        ("now", "lookup", "now", {}, lambda: 1),
        ("refund.*two kinds", "lookup", "refund", {}, lambda: 1),
        ("refnd", "validate", "refnd", {}, lambda: None),
        ("when=", "validate", "refund", {"when": lambda: True}, lambda: None),
        ("repairs order", "repair", "order", {}, lambda: 1),
        ("pay is taken", "generate", "note", {"name": "pay"}, lambda: 1),
        ("complete", "generate", "note", {"name": "complete"}, lambda: 1),
        ("timeout", "generate", "note", {"timeout": 5}, lambda: 1),
        ("async", "generate", "note", {"when": eventually_false}, lambda: 1),
        ("yield", "generate", "note", {}, yields),
        ("Missing", "generate", "note", {}, unresolvable),
    ],
)
def test_a_wrong_tool_is_named(world, named, kind, result, options, function):
    domain = world.domain()
    with pytest.raises(DomainError, match=named):
        getattr(domain, kind)(result, **options)(function)
        world.runtime(domain)


@pytest.mark.parametrize(
    ("named", "declare"),
    [
        ("role", lambda: Approval(role="")),
        ("role", lambda: Approval(role="  ")),
        ("rol", lambda: Approval(rol="finance")),
        ("quorum", lambda: Approval(role="finance", quorum=0)),
        ("quorum", lambda: Approval(quorum=2)),
        ("allow_self", lambda: Approval(role="finance", allow_self="false")),
        ("expires", lambda: Approval(expires=2)),
        ("reason", lambda: Approval.automatic("")),
        ("role", lambda: Escalation(after=timedelta(days=1), role="")),
        ("options", lambda: Interaction("CHOICE", "Which?")),
        ("SLIDER", lambda: Interaction("SLIDER", "How much?")),
        ("ignore", lambda: Problem("odd", fix="ignore")),
        ("attempts", lambda: Retry(attempts=0)),
        ("spend", lambda: Budget(spend=float("nan"))),
        ("team", lambda: SharedBudget("team")),
    ],
)
def test_a_wrong_setting_is_named(store, named, declare):
    with pytest.raises((DomainError, TypeError), match=named):
        declare()


def test_a_goal_that_nothing_produces_is_named(world):
    with pytest.raises(DomainError, match="receipt"):
        world.runtime(Domain("empty", goal="receipt"))


def test_a_cycle_names_its_members_and_a_default_breaks_it(world):
    def circle(first):
        domain = Domain("circle", goal="egg")
        domain.generate("hen", name="hatch")(first)
        domain.generate("egg", name="lay")(lambda hen: hen + 1)
        return domain

    with pytest.raises(DomainError, match=r"(?=.*hen)(?=.*egg).*cycle"):
        world.runtime(circle(lambda egg: 1))
    _, case = opened(world, circle(lambda egg=None: 1))
    assert (case.status, case.results["egg"].value) == ("completed", 2)


def test_decorators_return_the_function_unchanged(world):
    def function(): ...

    domain = world.domain()
    for kind in ("lookup", "generate", "validate", "repair", "ask", "effect"):
        assert getattr(domain, kind)("name")(function) is function
    assert domain.say()(function) is function


@pytest.mark.parametrize(
    ("named", "rule"),
    [
        ("approval=", {"approval": lambda refund: None}),
        ("approval=", {"approval": lambda refund: True}),
        ("approval=", {"approval": lambda refund: 1 / 0}),
        ("role", {"approval": lambda refund: Approval(role="")}),
        ("when=", {"approval": AUTOMATIC, "when": lambda refund: refund.misspelt}),
        ("when=", {"approval": AUTOMATIC, "when": lambda refund: eventually_false()}),
        ("cost=", {"approval": AUTOMATIC, "cost": lambda refund: -refund.cents}),
        ("arguments=", {"approval": AUTOMATIC, "arguments": lambda refund: {"refund": refund}}),
    ],
)
def test_a_rule_that_gives_no_clear_answer_blocks_the_case_and_runs_nothing(world, named, rule):
    _, case = started(world, **rule)
    assert (case.status, case.pending, world.keys) == ("blocked", None, [])
    assert named in case.reason


def test_each_tool_gets_a_result_as_the_type_that_it_names(world):
    domain, seen = Domain("typed", goal="note"), []
    domain.lookup("order")(lambda: {"id": "7", "paid_cents": 5})

    @domain.generate("note")
    def write(order: Order) -> str:
        seen.append(order)
        return "ok"

    opened(world, domain)
    assert seen == [Order(id="7", paid_cents=5)]


def test_a_langchain_tool_is_wrapped_with_arguments(world):
    sent = []

    @tool
    def mail(to: str, urgent: bool = False) -> str:
        """Send a mail."""
        sent.append((to, urgent))
        return "sent"

    domain = Domain("mail", goal="sent")
    domain.generate("address")(lambda: "ann@example.com")
    domain.effect("sent", approval=Approval(role="finance"), arguments=lambda address: {"to": address})(mail)
    rt, case = opened(world, domain)
    assert case.pending.arguments == {"to": "ann@example.com", "urgent": False}
    assert rt.approve(case.pending.id, by=BO).results["sent"].value == "sent"
    assert sent == [("ann@example.com", False)]


def test_options_with_one_possible_meaning_are_taken(world):
    later = Escalation(timedelta(days=1), "director")
    assert Retry(backoff=0.5) == Retry(backoff=timedelta(milliseconds=500))
    assert Approval(escalate=later) == Approval(escalate=[later])
    assert Invalid([Problem("unknown")]).problems == [Problem("unknown")]
    domain = Domain("notes", goal="note")
    domain.ask("note")(lambda: Interaction("TEXT", "Any note?", options=None, escalate=None))
    assert opened(world, domain)[1].pending.options == []
