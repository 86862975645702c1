"""Repairs, edits, and what is stale or closed."""

import pytest

from firmloop import Actor, Approval, Conflict, Domain, Interaction, InvalidAnswer, NotAuthorized, NotFound, Problem
from tests.engine.helpers import AUTOMATIC, EVE, cents, in_turn, opened, recorded, sqlite_only, started
from tests.support.refunds import ANN, BO, CY, OPS, Refund, kinds

ED = Actor("ed", roles={"support"})


def test_five_rounds_of_feedback_make_five_repairs_and_one_request_for_each_version(world):
    world.repairs = [11, 12, 13, 14, 15]
    (rt, case), shown = started(world, attempts=5), []
    for number in range(5):
        case = rt.request_changes(case.pending.id, by=BO, reason=f"round {number}")
        shown.append(cents(case))
    rt.approve(case.pending.id, by=BO)
    assert (shown, world.repaired) == (world.repairs, [[f"round {number}"] for number in range(5)])
    assert (world.drafted, world.payments) == (1, [15])
    assert [kinds(rt, case).count(kind) for kind in ("requested", "looked_up")] == [6, 1]


def test_a_model_that_ignores_feedback_is_bounded_and_a_person_gets_the_last_word(world):
    world.repairs = [10]
    rt, case = started(world)
    for _ in range(3):
        case = rt.request_changes(case.pending.id, by=BO, reason="Make it 8")
    assert (world.repaired, case.pending.type) == ([["Make it 8"]] * 2, "FORM")
    assert [problem.message for problem in case.pending.problems] == ["Make it 8"]
    case = rt.answer(case.pending.id, {"cents": 8}, by=ANN)
    rt.approve(case.pending.id, by=BO)
    assert world.payments == [8]


@sqlite_only
@pytest.mark.parametrize(("editors", "asked", "other"), [(None, ANN, ED), ("support", ED, ANN)])
def test_a_correction_is_asked_of_the_editors_or_else_the_requester(world, editors, asked, other):
    world.drafts = [999]
    rt, case = started(world, attempts=0, generate={"editors": editors})
    with pytest.raises(NotAuthorized):
        rt.answer(case.pending.id, {"cents": 5}, by=other)
    with pytest.raises(InvalidAnswer, match="cents"):
        rt.answer(case.pending.id, {"cents": "five"}, by=asked)
    case = rt.answer(case.pending.id, {"cents": 998}, by=asked)
    assert cents(rt.answer(case.pending.id, {"cents": 5}, by=asked)) == 5


@sqlite_only
def test_what_a_person_wrote_goes_back_to_that_person_and_never_to_the_model(world):
    rt, case = started(world, generate={"editors": "support"})
    case = rt.edit(case.id, "refund", Refund(cents=999), by=BO)
    assert (case.pending.type, world.repaired) == ("FORM", [])
    assert [len(rt.inbox(actor)) for actor in (BO, CY, ED, ANN)] == [1, 0, 0, 0]


@sqlite_only
def test_generated_results_are_edited_by_operators_editors_and_those_asked(world):
    rt, case = started(world, generate={"editors": "support"})
    for stranger in (ANN, EVE):
        with pytest.raises(NotAuthorized):
            rt.edit(case.id, "refund", Refund(cents=1), by=stranger)
    for amount, editor in enumerate((OPS, ED, BO), 1):
        assert cents(rt.edit(case.id, "refund", Refund(cents=amount), by=editor)) == amount


@sqlite_only
def test_an_equal_or_malformed_edit_makes_no_version_and_keeps_the_request(world):
    rt, case = started(world)
    assert rt.edit(case.id, "refund", {"cents": 10}, by=BO) == case
    with pytest.raises(InvalidAnswer):
        rt.edit(case.id, "refund", {"euros": 10}, by=BO)
    with pytest.raises(NotFound):
        rt.edit(case.id, "refnud", {"cents": 5}, by=BO)
    assert rt.approve(case.pending.id, by=BO).status == "completed"


@sqlite_only
def test_the_task_a_lookup_a_receipt_and_a_used_version_cannot_be_edited(world):
    domain = world.domain(approval=AUTOMATIC)
    domain.effect("mail", approval=Approval())(lambda refund, receipt: "sent")
    rt, case = opened(world, domain)
    edits = {"task": {}, "order": {"id": "8", "paid_cents": 1}, "receipt": "other", "refund": {"cents": 1}}
    for result, value in edits.items():
        with pytest.raises(Conflict):
            rt.edit(case.id, result, value, by=OPS)
    assert rt.get(case.id).results == case.results


@sqlite_only
def test_a_used_version_is_not_validated_again_and_still_feeds_other_tools(world):
    world.on_pay = lambda: setattr(world, "paid_cents", 0)
    domain = world.domain(approval=AUTOMATIC)
    domain.effect("mail", approval=AUTOMATIC)(lambda refund, order, receipt: [refund.cents, order.paid_cents])
    _, case = opened(world, domain)
    assert (case.results["mail"].value, case.results["refund"].fate, world.repaired) == ([10, 0], "done", [])


def chain(middle="generate"):
    """A triage, a plan made from it, and an effect that takes both."""
    domain = Domain("chain", goal="done")
    domain.generate("triage", name="sort")(lambda: "standard")
    if middle == "ask":
        domain.ask("plan", name="plan")(lambda triage: Interaction("TEXT", f"Plan for {triage}?"))
    else:
        domain.generate("plan", name="plan")(lambda triage, revision=None: f"{triage} plan{'!' if revision else ''}")
    domain.repair("plan", name="shorten")(lambda plan: "short plan")
    domain.effect("done", name="assign", approval=Approval(role="finance"))(lambda triage, plan: plan)
    return domain


@sqlite_only
def test_a_stale_generation_is_redone_as_a_revision_that_names_the_cause(world):
    rt, case = opened(world, chain())
    case = rt.edit(case.id, "triage", "urgent", by=OPS)
    assert case.pending.arguments == {"triage": "urgent", "plan": "urgent plan!"}
    redone = rt.artifacts(case.id)[-1]
    assert (redone.result, redone.origin, redone.inputs) == ("plan", "revision", {"triage": 2})
    assert "triage" in redone.reason


@sqlite_only
def test_a_stale_answer_is_asked_for_again(world):
    rt, case = opened(world, chain("ask"))
    rt.answer(case.pending.id, "slowly", by=ANN)
    assert rt.edit(case.id, "triage", "urgent", by=OPS).pending.prompt == "Plan for urgent?"


@sqlite_only
def test_staleness_passes_through_a_lookup(world):
    domain = Domain("orders", goal="receipt")
    domain.generate("order_id", name="extract")(lambda: "A")
    domain.lookup("order", name="fetch")(lambda order_id: {"id": order_id})
    domain.generate("refund", name="draft")(lambda order: f"for {order['id']}")
    domain.effect("receipt", approval=Approval())(lambda refund, order: "paid")
    rt, case = opened(world, domain)
    assert rt.edit(case.id, "order_id", "B", by=OPS).pending.arguments == {"refund": "for B", "order": {"id": "B"}}


@sqlite_only
def test_feedback_and_rejection_are_about_the_proposal_and_not_what_it_was_made_from(world):
    rt, case = opened(world, chain())
    case = rt.request_changes(case.pending.id, by=BO, reason="Shorter")
    assert case.pending.arguments == {"triage": "standard", "plan": "short plan"}
    rt.reject(case.pending.id, by=BO)
    assert rt.revise(case.id, "plan", by=OPS, reason="Try again").pending.arguments["plan"] == "standard plan!"


@sqlite_only
def test_a_rejected_version_is_closed_and_feeds_nothing(world):
    domain = world.domain()
    domain.effect("mail", approval=AUTOMATIC)(lambda refund: world.payments.append("mail"))
    rt, case = opened(world, domain)
    case = rt.reject(case.pending.id, by=BO, reason="No")
    assert (case.status, case.results["refund"].fate, world.payments) == ("rejected", "rejected", [])
    with pytest.raises(Conflict):
        rt.edit(case.id, "refund", Refund(cents=5), by=OPS)


@sqlite_only
def test_a_rejection_holds_for_the_same_arguments_until_an_operator_reopens_it(world):
    world.drafts = [10]
    rt, case = started(world, generate={"repeat": True}, per="refund")
    case = rt.reject(case.pending.id, by=BO, reason="No")
    assert (case.status, kinds(rt, case).count("requested"), world.drafted) == ("rejected", 1, 2)
    with pytest.raises(NotAuthorized):
        rt.retry(case.id, by=ANN)
    assert cents(rt.retry(case.id, by=OPS)) == 10


@sqlite_only
def test_a_generator_that_is_always_denied_stops_by_itself(world):
    world.drafts = [10]
    domain = world.domain(generate={"repeat": True}, per="refund")
    domain.validate("refund")(lambda refund: [Problem("never", fix="deny")])
    assert (opened(world, domain)[1].status, world.drafted) == ("blocked", 2)


def test_a_step_whose_input_changed_while_it_ran_is_recorded_as_superseded(world):
    domain = Domain("chain", goal="plan")
    meanwhile = in_turn(lambda: rt.edit("c", "triage", "urgent", by=OPS) and None)
    domain.generate("triage", name="sort")(lambda: "standard")
    domain.generate("plan")(lambda triage: meanwhile() or f"{triage} plan")
    rt = world.runtime(domain)
    case = rt.start({}, by=ANN, case_id="c")
    assert case.results["plan"].value == "urgent plan"
    assert [event.data["value"] for event in recorded(rt, case, "superseded")] == ["standard plan"]
