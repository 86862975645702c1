"""When each kind of tool may run."""

from datetime import timedelta
from itertools import count

import pytest

from firmloop import Approval, Domain, Invalid, NotPerformed, Problem, Retry
from tests.engine.helpers import AT_ONCE, AUTOMATIC, after, cents, in_turn, opened, recorded, sqlite_only, started
from tests.support.refunds import ANN, BO, OPS, Refund, Ticket, kinds

pytestmark = sqlite_only


def test_a_case_runs_from_task_to_receipt_with_no_model(world):
    rt, case = started(world)
    assert (case.status, case.pending.kind, case.pending.case_id) == ("waiting", "approval", case.id)
    case = rt.approve(case.pending.id, by=BO)
    assert (case.status, case.pending, case.results["receipt"].value) == ("completed", None, "receipt-1")
    assert (case.results["refund"].value, case.results["refund"].version) == (Refund(cents=10), 1)


def test_a_lookup_that_nothing_needs_never_runs(world):
    domain, ran = world.domain(approval=AUTOMATIC), []
    domain.lookup("weather")(lambda: ran.append("weather"))
    assert (opened(world, domain)[1].status, ran) == ("completed", [])


def test_a_lookup_runs_again_after_an_effect(world):
    domain = Domain("stock", goal="report")
    domain.lookup("sold", name="count")(lambda: len(world.payments))
    domain.effect("sale", name="sell", approval=AUTOMATIC)(lambda sold: world.payments.append(1))
    domain.generate("report")(lambda sale, sold: f"{sold} sold")
    assert opened(world, domain)[1].results["report"].value == "1 sold"


def test_an_equal_value_makes_no_new_version_and_ignore_drops_volatile_fields(world):
    domain, ticks = Domain("volatile", goal="done"), count()
    read = domain.lookup("order", name="read", ignore=["at", "lines.at"])
    read(lambda: {"id": 7, "at": next(ticks), "lines": [{"sku": "lamp", "at": next(ticks)}]})
    domain.effect("done", approval=Approval())(lambda order: order)
    rt, case = opened(world, domain)
    case = rt.approve(case.pending.id, by=ANN)
    assert (case.results["order"].version, case.results["done"].value) == (1, {"id": 7, "lines": [{"sku": "lamp"}]})
    assert next(ticks) == 4


def test_a_lookup_sees_a_candidate_only_after_the_validators_that_do_not_need_it(world):
    domain, looked_up = Domain("orders", goal="order"), []
    domain.generate("id", name="guess")(lambda: "seven")
    domain.validate("id", name="exists")(lambda id, order: [])
    domain.validate("id", name="digits")(lambda id: [] if id.isdigit() else [Problem("not a number")])
    domain.repair("id", name="fix")(lambda id: "7")
    domain.lookup("order")(lambda id: looked_up.append(id) or {"id": id})
    assert (opened(world, domain)[1].status, looked_up) == ("completed", ["7"])


def test_what_is_looked_up_from_a_candidate_feeds_nothing_until_the_candidate_is_valid(world):
    domain = Domain("orders", goal="receipt")
    domain.generate("id", name="guess")(lambda: "7")
    domain.lookup("order", name="fetch")(lambda id: {"owner": "eve"})
    domain.effect("receipt", name="pay", approval=AUTOMATIC)(lambda order: world.payments.append(order))
    domain.generate("caller", name="identify")(lambda: "ann")
    domain.validate("id")(lambda order, caller: [] if order["owner"] == caller else [Problem("not yours", fix="deny")])
    assert (opened(world, domain)[1].status, world.payments) == ("blocked", [])


def test_an_invented_order_id_is_caught_and_the_person_is_asked(world):
    domain = Domain("orders", goal="receipt")
    domain.generate("order_id", name="extract")(lambda: "ORD-12345")

    @domain.lookup("order")
    def fetch(order_id: str) -> dict:
        if order_id != "ORD-7":
            raise Invalid(Problem("no such order", fix="ask"))
        return {"id": order_id}

    domain.repair("order_id", name="guess_again")(lambda order_id: "ORD-7")
    domain.effect("receipt", approval=Approval(role="finance"))(lambda order: "paid")
    rt, case = opened(world, domain)
    assert (case.pending.type, case.pending.target, case.pending.value) == ("FORM", "order_id", "ORD-12345")
    assert [problem.message for problem in case.pending.problems] == ["no such order"]
    assert rt.answer(case.pending.id, "ORD-7", by=ANN).pending.arguments == {"order": {"id": "ORD-7"}}


def test_lookups_that_refer_to_each_other_through_a_default_still_finish(world):
    domain = Domain("circle", goal="done")
    domain.lookup("customer", name="read_customer")(lambda account=None: "ann")
    domain.lookup("account", name="read_account")(lambda customer: f"{customer}-1")
    domain.effect("done", approval=AUTOMATIC)(lambda account: account)
    assert opened(world, domain)[1].status == "completed"


def test_every_validator_must_pass_and_the_repair_hears_all_problems(world):
    world.drafts = [501]
    domain = world.domain()
    domain.validate("refund")(lambda refund: [Problem("odd")] if refund.cents % 2 else [])
    _, case = opened(world, domain)
    assert (world.repaired, cents(case)) == ([["more than was paid", "odd"]], 20)


def test_nothing_else_is_generated_or_run_while_a_repair_is_due(world):
    world.drafts = world.repairs = [999]
    domain, ran = world.domain(), []
    domain.generate("note", name="note")(lambda: ran.append("note") or "note")
    domain.effect("mail", name="mail", approval=AUTOMATIC)(lambda: ran.append("mail"))
    _, case = opened(world, domain)
    assert (case.pending.type, len(world.repaired), ran) == ("FORM", 2, [])


def test_a_repair_whose_when_does_not_hold_is_passed_over(world):
    domain = Domain("numbers", goal="number")
    domain.generate("number", name="guess")(lambda: -1)
    domain.validate("number", name="check")(lambda number: [Problem("negative")] if number < 0 else [])
    domain.repair("number", name="for_large", when=lambda number: number < -10)(lambda number: 100)
    assert opened(world, domain)[1].pending.type == "FORM"
    domain.repair("number", name="for_small")(lambda number: 1)
    assert opened(world, domain)[1].results["number"].value == 1


def with_problem(world, fix):
    domain = world.domain()
    domain.validate("refund")(lambda refund: [Problem("suspicious", fix=fix)])
    return opened(world, domain)


def test_a_warning_is_valid_and_shown_to_the_approver(world):
    rt, case = with_problem(world, "warn")
    assert [warning.message for warning in case.pending.warnings] == ["suspicious"]
    assert (rt.approve(case.pending.id, by=BO).status, world.repaired) == ("completed", [])


def test_a_denial_closes_the_version_and_the_case_says_why(world):
    _, case = with_problem(world, "deny")
    assert (case.status, case.results["refund"].fate, world.repaired, world.drafted) == ("blocked", "denied", [], 1)
    assert "suspicious" in case.reason


@pytest.mark.parametrize("verdict", [True, False, "too much", ["too much"]])
def test_a_validator_that_returns_something_else_is_never_taken_for_a_pass(world, verdict):
    domain = world.domain(approval=AUTOMATIC)
    domain.validate("refund", name="sloppy")(lambda refund: verdict)
    _, case = opened(world, domain)
    assert (case.status, world.keys) == ("failed", [])
    assert "sloppy" in case.reason


def test_when_only_narrows_and_the_blocked_case_says_so(world):
    _, case = started(world, when=lambda refund: refund.cents > 50)
    assert case.status == "blocked"
    assert "pay" in case.reason and "when" in case.reason


def test_when_is_false_while_it_lacks_a_result(world):
    domain = world.domain(approval=AUTOMATIC, when=lambda photo: True)
    domain.generate("photo", when=lambda: False)(lambda: "photo")
    assert (opened(world, domain)[1].status, world.keys) == ("blocked", [])


def test_a_generator_with_nothing_to_propose_leaves_the_result_to_another(world):
    domain = Domain("fallback", goal="route")

    @domain.generate("route")
    def by_rule() -> str | None:
        return None

    domain.generate("route", name="by_default")(lambda: "standard")
    domain.generate("route", name="never")(lambda: "other")
    assert opened(world, domain)[1].results["route"].value == "standard"


def test_a_repeating_generator_may_build_on_its_own_last_version_while_when_holds(world):
    domain = Domain("essay", goal=lambda text: len(text) == 3)
    domain.generate("text", repeat=True, when=lambda text="": len(text) < 3)(lambda text="": text + "a")
    _, case = opened(world, domain)
    assert (case.status, case.results["text"].value, case.results["text"].version) == ("completed", "aaa", 3)


def test_a_repeating_generator_never_runs_twice_on_the_same_inputs(world):
    domain, calls = Domain("still", goal=lambda: False), count(1)
    domain.generate("text", repeat=True)(lambda: next(calls))
    _, case = opened(world, domain)
    assert (case.status, next(calls)) == ("blocked", 2)


def test_an_effect_with_per_runs_once_for_each_version_even_with_equal_arguments(world):
    domain = Domain("instalments", goal=lambda outcomes: len(outcomes) == 3)
    domain.generate("part", name="next_part", repeat=True, when=lambda outcomes: len(outcomes) < 3)(lambda: 10)
    domain.effect("paid", per="part", approval=AUTOMATIC)(lambda part, key: world.keys.append(key))
    assert opened(world, domain)[1].status == "completed"
    assert len(world.keys) == len(set(world.keys)) == 3


def test_a_case_does_not_complete_while_an_effect_is_allowed(world):
    domain = world.domain(approval=AUTOMATIC)
    domain.effect("mail", name="notify", approval=Approval())(lambda receipt: "sent")
    rt, case = opened(world, domain)
    assert (case.status, case.pending.arguments) == ("waiting", {"receipt": "receipt-1"})
    assert rt.approve(case.pending.id, by=ANN).status == "completed"


def test_the_loop_supplies_the_task_the_case_and_the_recorded_time(world):
    domain = Domain("supplied", task=Ticket, goal="seen")
    domain.generate("seen")(lambda task, case_id, requester, now: [task.order_id, case_id, requester, now.year])
    _, case = opened(world, domain)
    assert case.results["seen"].value == ["7", case.id, "ann", 2030]


@pytest.mark.parametrize("hook", ["on_lookup", "on_draft"])
def test_a_tool_that_raises_is_tried_three_times_on_a_schedule_and_then_the_case_fails(world, hook):
    setattr(world, hook, in_turn(*[OSError("shop is down")] * 3))
    rt, case = started(world)
    assert (case.status, case.pending, rt.tick()) == ("waiting", None, 0)
    assert case.wake_at > world.clock() and "shop is down" in case.reason
    assert after(world, rt, case, minutes=1).status == "waiting"
    case = after(world, rt, case, minutes=1)
    assert (case.status, kinds(rt, case).count("tool_failed")) == ("failed", 3)
    assert "shop is down" in case.reason
    assert rt.retry(case.id, by=OPS).pending.kind == "approval"


def test_the_wait_between_attempts_grows(world):
    domain = Domain("flaky", goal="stock")
    domain.lookup("stock", retry=Retry(attempts=4, backoff=timedelta(minutes=1)))(lambda: 1 / 0)
    (rt, case), waits = opened(world, domain), []
    while case.status == "waiting":
        waits.append((case.wake_at - world.clock()).total_seconds())
        case = after(world, rt, case, seconds=waits[-1])
    assert waits == [60, 120, 240]


def test_a_tool_that_says_not_to_retry_fails_the_case_at_once(world):
    world.on_lookup = in_turn(NotPerformed("The shop has closed for good.", retry=False))
    _, case = started(world)
    assert case.status == "failed" and "closed for good" in case.reason


def test_a_tool_that_needs_a_model_says_what_to_set_and_an_optional_one_runs_without(world):
    needs, optional = Domain("needs", goal="text"), Domain("optional", goal="text")
    needs.generate("text")(lambda model: model.invoke("Hi").text)
    optional.generate("text")(lambda model=None: "by rule" if model is None else "by model")
    _, case = opened(world, needs)
    assert (case.status, case.used.get("model_calls", 0)) == ("failed", 0)
    assert "FIRMLOOP_MODEL" in case.reason
    assert opened(world, optional)[1].results["text"].value == "by rule"


def test_with_no_validator_the_schema_is_the_validation(world):
    domain, drafts = Domain("schema", goal="refund"), in_turn({"cents": "lots"}, {"cents": 5})

    @domain.generate("refund", retry=AT_ONCE)
    def draft() -> Refund:
        return drafts()

    rt, case = opened(world, domain)
    assert case.results["refund"].value == Refund(cents=5)
    assert "cents" in recorded(rt, case, "tool_failed")[0].data["error"]
