"""The Workflow LLM only picks among allowed actions."""

import asyncio
import json

import pytest
from langchain_core.language_models import FakeListChatModel

from firmloop import Approval, Budget, Domain, SharedBudget
from firmloop.testing import ScriptedModel
from tests.engine.helpers import after, in_turn, opened, recorded, sqlite_only
from tests.support.openai_server import Failure, Reply
from tests.support.refunds import ANN, BO, OPS, Refund, Ticket, kinds

pytestmark = sqlite_only


def remedies(**options):
    domain = Domain("remedies", goal="done", **options)

    @domain.generate("remedy")
    def refund(intent: str | None) -> str:
        """Give the money back."""
        return f"refund ({intent})"

    @domain.generate("remedy")
    def replace(intent: str | None) -> str:
        """Send a new one."""
        return f"replace ({intent})"

    domain.effect("done", name="carry_out", approval=Approval(role="finance"))(lambda remedy: remedy)
    return domain


def remedy(case):
    return case.pending.arguments["remedy"]


def test_with_no_chooser_the_first_declared_is_taken(world):
    assert remedy(opened(world, remedies())[1]) == "refund (None)"


def test_a_function_is_asked_only_when_several_actions_are_allowed(world):
    asked = []

    def choose(case, allowed):
        asked.append((case.requester, allowed))
        return "replace"

    rt, case = opened(world, remedies(), chooser=choose)
    assert (remedy(case), case.used["model_calls"]) == ("replace (None)", 1)
    rt.approve(case.pending.id, by=BO)
    assert asked == [("ann", ["refund", "replace"])]


def test_completing_is_offered_last_and_an_async_function_may_pick_it(world):
    domain, asked = Domain("notes", goal="task"), []
    domain.generate("note", name="write")(lambda: "note")

    async def choose(case, allowed):
        asked.append(allowed)
        return "complete"

    _, case = opened(world, domain, chooser=choose)
    assert (case.status, asked, "note" in case.results) == ("completed", [["write", "complete"]], False)


def test_picks_that_are_not_allowed_are_blocked_and_after_three_a_person_chooses(world):
    rt, case = opened(world, remedies(), chooser=in_turn("carry_out", "complete", "made_up", "refund"))
    assert [kinds(rt, case).count(kind) for kind in ("proposed", "policy_blocked", "generated")] == [3, 3, 0]
    assert (case.pending.type, case.pending.options) == ("CHOICE", ["refund", "replace"])
    assert remedy(rt.answer(case.pending.id, "replace", by=ANN)) == "replace (None)"


def test_a_chooser_that_keeps_picking_pay_gets_one_payment_of_the_edited_amount(world):
    world.drafts, domain, offered = [100], world.domain(), []
    domain.generate("note", name="note")(lambda: "note")
    rt, case = opened(world, domain, chooser=lambda case, allowed: offered.append(allowed) or "pay")
    case = rt.answer(case.pending.id, "draft", by=ANN)
    case = rt.edit(case.id, "refund", Refund(cents=60), by=OPS)
    offered.clear()
    case = rt.approve(case.pending.id, by=BO)
    assert (world.payments, offered, case.pending.options) == ([60], [["note", "complete"]] * 3, ["note", "complete"])


def test_an_accepted_pick_stands_through_a_restart_and_a_repair(world):
    domain, picks = world.domain(), in_turn("draft", "pay")
    domain.generate("note", name="note")(lambda: "note")
    _, case = opened(world, domain, chooser=picks)
    rt = world.runtime(domain, chooser=picks)
    case = rt.request_changes(case.pending.id, by=BO, reason="More")
    assert (case.pending.tool, kinds(rt, case).count("proposed")) == ("pay", 2)


def test_choices_are_checked_against_the_budget(world):
    model = ScriptedModel({"action": "nothing"}, repeat=True)
    _, case = opened(world, remedies(budget=Budget(model_calls=2)), chooser=model)
    assert (case.status, model.calls) == ("blocked", 2)


def test_a_function_draws_on_no_budget_for_model_calls(world):
    budget = Budget(model_calls=1, shared=[SharedBudget("calls", model_calls=1)])
    assert remedy(opened(world, remedies(budget=budget), chooser=lambda *_: "replace")[1]) == "replace (None)"


def test_the_model_gets_the_domains_instructions_and_its_view_in_place_of_the_results(world):
    domain, model = remedies(), ScriptedModel({"action": "replace"})
    domain.lookup("stock")(lambda: {"left": 3, "supplier": "Acme"})
    domain.chooser(instructions="Replace {whatever} is in stock.", view=lambda stock: {"left": stock["left"]})
    opened(world, domain, chooser=model)
    system, shown = (message.text for message in model.prompts[0])
    assert "Replace {whatever} is in stock." in system
    assert json.loads(shown)["results"] == {"left": 3}


def test_a_view_that_cannot_be_shown_blocks_the_case_with_its_reason(world):
    domain = remedies()
    domain.chooser(view=lambda: object())
    _, case = opened(world, domain, chooser=ScriptedModel())
    assert case.status == "blocked" and "The chooser's view" in case.reason


@pytest.mark.parametrize("call", ["start", "astart"])
def test_the_model_sees_docstrings_and_a_bounded_case_and_its_intent_reaches_the_generator(world, openai_server, call):
    openai_server.script({"action": "replace", "intent": "x" * 300, "remedy": "refund everything"})
    rt = world.runtime(remedies(), model=openai_server.model())
    case = getattr(rt, call)({"message": "Arrived broken. " * 20_000}, by=ANN)
    case = asyncio.run(case) if call == "astart" else case
    assert (remedy(case), case.used["tokens"]) == (f"replace ({'x' * 200})", 15)
    (request,) = map(json.dumps, openai_server.requests)
    assert all(part in request for part in ("Give the money back.", "Send a new one.", "Arrived broken."))
    assert "carry_out" not in request and len(request) < 10_000


def test_one_allowed_action_costs_no_model_call(world, openai_server):
    rt = world.runtime(model=openai_server.model())
    assert rt.approve(rt.start(Ticket(), by=ANN).pending.id, by=BO).status == "completed"
    assert openai_server.requests == []


def test_the_model_comes_from_the_environment_and_a_missing_key_is_named(world, openai_server, monkeypatch):
    monkeypatch.setenv("FIRMLOOP_MODEL", "scripted")
    monkeypatch.setenv("OPENAI_BASE_URL", openai_server.url)
    _, case = opened(world, remedies())
    assert case.status == "failed" and "OPENAI_API_KEY" in case.reason
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    openai_server.script({"action": "replace"})
    assert remedy(world.runtime(remedies()).retry(case.id, by=OPS)) == "replace (None)"


MISBEHAVIOUR = {
    "rate limit": Failure(429),
    "server error": Failure(500),
    "refusal": Reply(refusal="I cannot help with that."),
    "cut off": Reply('{"action": "rep', finish_reason="length"),
    "no content": Reply(None),
    "prose": Reply("I would replace it."),
    "wrong schema": Reply({"pick": "replace"}),
    "hang-up": Reply({"action": "replace", "cents": 1}, hang_up=True),
}


@pytest.mark.parametrize("reply", MISBEHAVIOUR.values(), ids=MISBEHAVIOUR)
def test_a_misbehaving_chooser_is_recorded_and_retried_and_then_a_person_chooses(world, openai_server, reply):
    openai_server.respond = lambda request: reply
    rt, case = opened(world, remedies(), model=openai_server.model())
    for _ in range(3):
        case = after(world, rt, case, minutes=1)
    tries = 1 if reply is MISBEHAVIOUR["refusal"] else 3
    assert len(openai_server.requests) == kinds(rt, case).count("tool_failed") == case.used["model_calls"] == tries
    assert remedy(rt.answer(case.pending.id, "replace", by=ANN)) == "replace (None)"


def test_a_chooser_that_times_out_is_asked_again(world, openai_server):
    openai_server.script(Reply({"action": "refund"}, delay=60), {"action": "replace"})
    rt, case = opened(world, remedies(), model=openai_server.model(timeout=0.05))
    assert "Timeout" in recorded(rt, case, "tool_failed")[0].data["error"]
    assert remedy(after(world, world.runtime(remedies(), model=openai_server.model()), case, minutes=1)).startswith(
        "replace"
    )


@pytest.mark.parametrize("method", ["json_schema", "function_calling"])
@pytest.mark.parametrize("kind", ["no content", "cut off", "wrong schema", "refusal"])
def test_bad_structured_output_in_a_tool_is_a_failed_attempt_charged_and_bounded(world, openai_server, kind, method):
    openai_server.respond = lambda request: MISBEHAVIOUR[kind]
    domain = Domain("drafts", goal="refund")

    @domain.generate("refund")
    def draft(model) -> Refund:
        return model.with_structured_output(Refund, method=method).invoke("Draft it")

    rt, case = opened(world, domain, model=openai_server.model())
    for _ in range(3):
        case = after(world, rt, case, minutes=1)
    tries = 1 if kind == "refusal" else 3
    assert (case.status, kinds(rt, case).count("tool_failed"), len(openai_server.requests)) == ("failed", tries, tries)
    assert (case.used["model_calls"], case.used["tokens"]) == (tries, 15 * tries)


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("replace\n", "replace (None)"),
        ('{"action": "replace", "intent": "in blue"}', "replace (in blue)"),
        ('```json\n{"action": "replace"}\n```', "replace (None)"),
    ],
)
def test_a_model_without_structured_output_answers_in_text(world, text, chosen):
    rt, case = opened(world, remedies(), model=FakeListChatModel(responses=["Do not refund", text]))
    assert (remedy(case), kinds(rt, case).count("policy_blocked")) == (chosen, 1)


def test_a_rate_limited_model_is_left_alone_for_as_long_as_it_asks(world, openai_server):
    openai_server.script(Failure(429, retry_after=30), {"action": "replace", "intent": None})
    rt, case = opened(world, remedies(), model=openai_server.model(max_retries=0))
    assert (after(world, rt, case, seconds=29).pending, len(openai_server.requests)) == (None, 1)
    assert remedy(after(world, rt, case, seconds=1)) == "replace (None)"
