"""A case's page: its story, and what operators and requesters do there."""

from datetime import timedelta

import pytest
from langchain_core.language_models import BaseChatModel
from playwright.sync_api import expect

from firmloop import Approval, Budget, Domain, Message, Problem, SharedBudget
from firmloop.testing import ScriptedModel
from tests.inbox.browsing import PHONE, look, press, wait_for_poll
from tests.support.refunds import ANN, BO, OPS, kinds


def test_a_revision_stands_beside_the_original_with_its_prompt_checks_and_effect(site, world):
    claims, filed = Domain("claims", goal="filed"), []

    @claims.generate("grade")
    def classify(task: dict, model: BaseChatModel) -> str:
        return model.invoke(f"Grade this claim: {task['text']}").text

    @claims.validate("grade")
    def known_grade(grade: str) -> list[Problem]:
        return []

    @claims.effect("filed", approval=Approval(role="finance"))
    def file_claim(grade: str) -> str:
        filed.append(grade)
        return f"filed as {grade}"

    runtime = site.serve(world.runtime(claims, model=ScriptedModel("minor", "major")))
    case = runtime.start({"text": "The roof fell in."}, by=ANN, case_id="claim-41")
    page = site.open(OPS, "/case", id=case.id)
    page.get_by_role("heading", name="Revise").click()
    page.get_by_label("Why it should be revised").fill("A roof is structural.")
    look(page, "case-waiting")
    press(page, "Ask for a revision")
    runtime.approve(runtime.get(case.id).pending.id, by=BO)
    wait_for_poll(page)
    expect(page.locator("#standing")).to_contain_text("completed")

    original, revision = page.get_by_role("article").all()
    for shown in ("original", "superseded by v2", "minor", "Grade this claim: The roof fell in.", "known_grade"):
        expect(original).to_contain_text(shown)
    for shown in ("A roof is structural.", "Model", "approved file_claim by bo", "filed as major"):
        expect(revision).to_contain_text(shown)
    assert original.bounding_box()["y"] == revision.bounding_box()["y"]
    expect(page.locator(".timeline:not(.brief) strong")).to_have_text(
        [kind.replace("_", " ") for kind in kinds(runtime, case)]
    )
    look(page, "case")
    page.locator(".timeline:not(.brief) .event-approved a").click()
    expect(page.get_by_role("main")).to_contain_text("finance")
    assert filed == ["major"]


def test_a_blocked_case_says_why_and_is_retried_with_a_larger_budget(site, world):
    budget = Budget(steps=2, deadline=timedelta(days=1), shared=[SharedBudget("day/shift", model_calls=9)])
    runtime = site.serve(world.runtime(world.domain(domain={"budget": budget})))
    case = runtime.start({}, by=ANN)
    expect(site.open(ANN, "/case", id=case.id).locator("aside h2")).to_have_text(["Cancel"])

    page = site.open(OPS, "/case", PHONE, id=case.id)
    expect(page.get_by_text("Why it is blocked").locator("..")).to_contain_text("budget for steps is exhausted")
    page.get_by_label("Steps").fill("-1")
    page.get_by_label("Deadline").fill("48")
    page.get_by_label("Shared model calls of day/shift").fill("12")
    press(page, "Retry the case")
    expect(page.get_by_role("alert")).to_contain_text("Steps: A limit can be raised, never lowered.")
    look(page, "blocked-phone")
    page.get_by_label("Steps").fill("50")
    press(page, "Retry the case")
    (retried,) = [each.data for each in runtime.events(case.id) if each.kind == "retried"]
    assert retried["raised"] == {"steps": "50", "day/shift/model_calls": "12"}
    assert runtime.get(case.id).pending.kind == "approval"

    page.get_by_role("heading", name="Cancel").click()
    page.locator("#cancel-reason").fill("A duplicate.")
    press(page, "Cancel the case")
    assert (runtime.get(case.id).status, runtime.get(case.id).reason) == ("cancelled", "A duplicate.")


@pytest.mark.parametrize(("finding", "sent"), [("It was performed", 1), ("It was not performed", 2)])
def test_an_operator_resolves_an_unknown_outcome(site, world, finding, sent):
    def lose_the_reply():
        world.on_pay = lambda: None
        raise TimeoutError("The bank did not answer.")

    runtime, world.on_pay = site.serve(world.runtime()), lose_the_reply
    case = runtime.approve(runtime.start({}, by=ANN).pending.id, by=BO)
    page = site.open(OPS, "/case", id=case.id)
    page.get_by_text("Resolve", exact=True).click()
    for shown in ("The bank did not answer.", world.keys[0]):
        expect(page.get_by_role("main")).to_contain_text(shown)
    page.get_by_label(finding).check()
    page.get_by_label("How do you know?").fill("I rang the bank.")
    if sent == 1:
        page.get_by_label("What it returned").fill("0042")
        look(page, "resolution")
    press(page, "Resolve")
    receipt = runtime.get(case.id).results["receipt"].value
    assert (len(world.keys), receipt) == (sent, "0042" if sent == 1 else "receipt-1")


def test_a_conversation_is_read_and_continued_and_a_form_sent_twice_counts_once(site, world):
    chat = Domain("chat", goal=lambda: False)

    @chat.say()
    def reply(conversation: list[Message]) -> str:
        return f"You said <b>{conversation[-1].text}</b>" if conversation else "Hello."

    runtime = site.serve(world.runtime(chat))
    case = runtime.start({}, by=ANN)
    page = site.open(ANN, "/case", id=case.id)
    page.get_by_label("Your message").fill("Where is my lamp?")
    with page.expect_request(lambda request: request.method == "POST") as sent:
        press(page, "Send")
    assert page.request.fetch(sent.value).ok
    expect(page.locator(".talk .person p")).to_have_text(["Where is my lamp?"])
    expect(page.locator(".talk p").last).to_have_text("You said <b>Where is my lamp?</b>")

    runtime.send(case.id, "It ships today.", by=OPS)
    wait_for_poll(page)
    expect(page.locator(".talk .person p")).to_have_text(["Where is my lamp?", "It ships today."])
    look(page, "conversation")

    runtime.cancel(case.id, by=ANN)
    runtime.erase(case.id, by=OPS, reason="Asked for.")
    assert page.reload().ok
    expect(page.get_by_role("main")).to_contain_text("erased")
    assert "lamp" not in page.content()
