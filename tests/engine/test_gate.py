"""What was shown is what runs."""

from datetime import timedelta
from decimal import Decimal

import pytest
from langchain_core.language_models import FakeListChatModel

from firmloop import Approval, Changed, Domain, NotPerformed, Problem, Retry, StaleRequest
from tests.engine.helpers import AUTOMATIC, after, cents, in_turn, opened, recorded, sqlite_only, started
from tests.support.refunds import ANN, BO, OPS, Refund, Ticket, kinds


def test_a_restart_weeks_later_pays_what_was_shown_and_asks_the_model_nothing(world):
    patient = {"approval": Approval(role="finance", expires=timedelta(days=60))}
    rt, case = started(world, **patient)
    rt.close()
    world.clock.advance(weeks=6)
    assert world.runtime(world.domain(**patient)).approve(case.pending.id, by=BO).status == "completed"
    assert (world.payments, world.drafted) == ([10], 1)


def test_the_request_shows_the_final_arguments_with_defaults_and_the_tool_gets_those(world):
    domain = Domain("rounding", goal="receipt")
    domain.generate("owed")(lambda: 10.4567)

    @domain.effect("receipt", approval=Approval(), arguments=lambda owed: {"amount": f"{owed:.2f}"})
    def pay(amount: Decimal, key: str, currency: str = "EUR") -> None:
        world.payments.append((amount, currency))

    rt, case = opened(world, domain)
    assert case.pending.arguments == {"amount": "10.46", "currency": "EUR"}
    rt.approve(case.pending.id, by=ANN)
    assert world.payments == [(Decimal("10.46"), "EUR")]


def test_a_change_after_approval_blocks_the_call_and_a_new_request_shows_it(world):
    rt, first = started(world)
    world.paid_cents = 300
    case = rt.approve(first.pending.id, by=BO)
    assert (case.status, world.keys, world.drafted) == ("waiting", [], 1)
    assert case.reason.startswith("policy_blocked") and case.pending.id != first.pending.id
    assert [(each.path, each.before, each.after) for each in case.pending.changes] == [("order.paid_cents", 500, 300)]
    assert not {"effect_claimed", "effect_failed", "tool_failed"} & set(kinds(rt, case))
    assert (rt.approve(first.pending.id, by=BO).pending, world.keys) == (case.pending, [])
    assert (rt.approve(case.pending.id, by=BO).status, world.payments) == ("completed", [10])


@sqlite_only
def test_a_change_that_makes_the_draft_invalid_goes_on_to_repair(world):
    rt, case = started(world)
    world.paid_cents, world.repairs = 5, [5]
    case = rt.approve(case.pending.id, by=BO)
    assert (cents(case), world.repaired, world.drafted, world.keys) == (5, [["more than was paid"]], 1, [])


@sqlite_only
@pytest.mark.parametrize("reader", ["when", "approval", "cost", "validator", "lookup"])
def test_the_gate_reads_again_every_lookup_behind_the_effect(world, reader):
    rules = {"when": lambda risk: True, "approval": lambda risk: Approval(role="finance"), "cost": lambda risk: 1}
    domain, shop = world.domain(**{name: rule for name, rule in rules.items() if name == reader}), {"risk": 1}
    domain.lookup("risk", name="read_risk")(lambda: shop["risk"])
    domain.lookup("band", name="read_band")(lambda risk: "low")
    if reader in ("validator", "lookup"):
        domain.validate("refund")((lambda risk: []) if reader == "validator" else (lambda band: []))
    rt, case = opened(world, domain)
    shop["risk"] = 2
    case = rt.approve(case.pending.id, by=BO)
    assert ([each.path for each in case.pending.changes], world.keys) == (["risk"], [])


@sqlite_only
def test_the_gate_validates_again_though_no_lookup_changed(world):
    domain = world.domain()
    domain.validate("refund")(lambda now: [Problem("too late", fix="deny")] if now.day > 2 else [])
    rt, case = opened(world, domain)
    world.clock.advance(days=3)
    assert (rt.approve(case.pending.id, by=BO).status, world.keys) == ("blocked", [])


@sqlite_only
def test_an_effect_does_not_run_while_a_lookup_behind_its_input_is_invalid(world):
    domain = world.domain(arguments=lambda refund: {"refund": refund, "order": {"id": "7", "paid_cents": 500}})
    domain.validate("order")(lambda order: [Problem("frozen", fix="deny")] if order.paid_cents == 499 else [])
    rt, case = opened(world, domain)
    world.paid_cents = 499
    case = rt.approve(case.pending.id, by=BO)
    assert (case.status, world.keys) == ("blocked", [])
    assert "frozen" in case.reason


@sqlite_only
def test_the_gate_evaluates_when_again(world):
    rt, case = started(world, when=lambda now: now.day < 3)
    world.clock.advance(days=3)
    assert (rt.approve(case.pending.id, by=BO).status, world.keys) == ("blocked", [])


@sqlite_only
def test_a_models_verdict_is_asked_once_for_each_set_of_inputs(world):
    domain, verdicts = world.domain(), []
    domain.validate("refund")(lambda refund, order, model: verdicts.append(model.invoke("Fair?").text))
    rt, case = opened(world, domain, model=FakeListChatModel(responses=["fair"]))
    world.paid_cents = 300
    case = rt.approve(case.pending.id, by=BO)
    assert (rt.approve(case.pending.id, by=BO).status, verdicts) == ("completed", ["fair", "fair"])


def test_a_failed_read_never_falls_back_to_the_old_value_and_keeps_the_approval(world):
    rt, case = started(world)
    world.on_lookup = in_turn(OSError("shop is down"))
    assert (rt.approve(case.pending.id, by=BO).pending, world.keys) == (None, [])
    assert (after(world, rt, case, minutes=1).status, world.payments) == ("completed", [10])
    assert kinds(rt, case).count("requested") == 1


@sqlite_only
def test_three_mismatches_in_a_row_block_the_case_and_name_the_field(world):
    def drift():
        world.paid_cents += 1

    world.on_lookup = drift
    rt, case = started(world, approval=AUTOMATIC)
    assert (case.status, kinds(rt, case).count("policy_blocked"), world.keys) == ("blocked", 3, [])
    assert "paid_cents" in case.reason
    world.on_lookup = in_turn()
    assert rt.retry(case.id, by=OPS).status == "completed"


@sqlite_only
def test_an_effect_that_keeps_raising_changed_is_bounded_too(world):
    world.on_pay = in_turn(*[Changed("the row moved")] * 9)
    _, case = started(world, approval=AUTOMATIC)
    assert (case.status, len(world.keys)) == ("blocked", 3)


@sqlite_only
def test_an_approval_that_expires_before_a_retry_is_asked_for_again(world):
    world.on_pay = in_turn(NotPerformed("closed"))
    rt, case = started(world, retry=Retry(backoff=timedelta(days=8)))
    rt.approve(case.pending.id, by=BO)
    case = after(world, rt, case, days=8)
    assert (case.pending.kind, len(world.keys), len(recorded(rt, case, "policy_blocked"))) == ("approval", 1, 1)


@sqlite_only
@pytest.mark.parametrize("deployed", [{"domain": {"version": 2}}, {"approval": Approval(role="director")}, {"cost": 1}])
def test_an_approval_does_not_outlive_the_policy_rule_or_cost_that_it_was_given_under(world, deployed):
    _, case = started(world)
    case = world.runtime(world.domain(**deployed)).approve(case.pending.id, by=BO)
    assert (case.pending.kind, world.keys) == ("approval", [])


@sqlite_only
def test_an_effect_sees_the_time_and_conversation_that_were_shown(world):
    domain, began = Domain("frozen", goal="done"), world.clock()

    def until_friday(now):
        return Approval(role="finance", expires=began + timedelta(days=4) - now)

    domain.effect("done", approval=until_friday)(lambda now, conversation: world.payments.append((now, conversation)))
    rt, case = opened(world, domain)
    world.clock.advance(days=1)
    rt.send(case.id, "Any news?", by=ANN)
    rt.approve(case.pending.id, by=BO)
    assert world.payments == [(began, [])]


@sqlite_only
def test_a_tool_that_mutates_its_input_changes_nothing_for_the_effect(world):
    domain = world.domain()
    domain.validate("refund")(lambda refund: setattr(refund, "cents", 499))
    rt, case = opened(world, domain)
    case.results["refund"].value.cents = case.pending.arguments["refund"]["cents"] = 499
    rt.approve(case.pending.id, by=BO)
    assert world.payments == [10]


def test_an_edit_that_lands_while_the_gate_reads_wins(world):
    rt, first = started(world)
    world.on_lookup = in_turn(lambda: rt.edit(first.id, "refund", Refund(cents=60), by=OPS))
    assert (cents(rt.approve(first.pending.id, by=BO)), world.keys) == (60, [])
    with pytest.raises(StaleRequest):
        rt.reject(first.pending.id, by=BO)


@sqlite_only
def test_the_key_differs_between_cases_and_between_stores(world, tmp_path):
    world.drafts = [10]
    for store, case_id in ((world.store, "a"), (world.store, "b"), (f"sqlite:///{tmp_path}/other.db", "a")):
        world.runtime(world.domain(approval=AUTOMATIC), store=store).start(Ticket(), by=ANN, case_id=case_id)
    assert len(set(world.keys)) == 3
