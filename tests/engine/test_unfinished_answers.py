"""A model's answer that was refused, filtered or cut off is a failed call, though it came with HTTP 200."""

import threading

import pytest

from firmloop import Domain
from tests.engine.helpers import AT_ONCE, AUTOMATIC, PATIENCE, opened, sqlite_only
from tests.support.openai_server import Reply

pytestmark = sqlite_only
CUT_OFF = Reply("Your refund of $1,2", finish_reason="length")


def drafted(world, server, draft):
    domain = Domain("letters", goal="letter")
    domain.generate("letter", retry=AT_ONCE)(draft)
    return opened(world, domain, model=server.model())[1]


def plain(model) -> str:
    return model.invoke("Write").text


def streamed(model) -> str:
    return "".join(chunk.text for chunk in model.stream("Write"))


async def awaited(model) -> str:
    return (await model.ainvoke("Write")).text


@pytest.mark.parametrize("draft", [plain, streamed, awaited])
@pytest.mark.parametrize(
    ("reply", "said", "calls"),
    [
        (CUT_OFF, "cut off", 3),
        (Reply(refusal="I cannot help with that."), "refused", 1),
        (Reply("Your refund", finish_reason="content_filter"), "content filter", 1),
    ],
)
def test_an_unfinished_answer_is_never_a_result(world, openai_server, draft, reply, said, calls):
    openai_server.respond = lambda request: reply
    case = drafted(world, openai_server, draft)
    assert (case.status, list(case.results), len(openai_server.requests)) == ("failed", ["task"], calls)
    assert said in case.reason


def test_a_tool_that_asks_again_by_itself_has_not_failed(world, openai_server):
    openai_server.script(CUT_OFF, "Your refund of $1,200")
    case = drafted(world, openai_server, lambda model: [plain(model), plain(model)][-1])
    assert (case.results["letter"].value, case.used["model_calls"]) == ("Your refund of $1,200", 1)


def test_one_unfinished_answer_fails_a_batch(world, openai_server):
    both_asked = threading.Barrier(2)

    def respond(request):
        both_asked.wait(PATIENCE)
        return CUT_OFF if request["messages"][0]["content"] == "a" else Reply("Fine")

    openai_server.respond = respond
    case = drafted(world, openai_server, lambda model: [each.text for each in model.batch(["a", "b"])])
    assert case.status == "failed"


def test_an_effect_that_returned_has_happened_whatever_its_model_said(world, openai_server):
    openai_server.script(CUT_OFF)
    domain = Domain("letters", goal="sent")
    domain.effect("sent", approval=AUTOMATIC)(lambda: plain(openai_server.model()))
    assert opened(world, domain)[1].results["sent"].value == CUT_OFF.content


def test_an_answer_to_another_prompt_does_not_make_up_for_one_that_was_cut_off(world, openai_server):
    openai_server.respond = lambda request: CUT_OFF if request["messages"][0]["content"] == "body" else Reply("Regards")
    case = drafted(world, openai_server, lambda model: [model.invoke(part).text for part in ("body", "footer")])
    assert case.status == "failed"


@pytest.mark.parametrize(("dropped", "status"), [(True, "failed"), (False, "completed")])
def test_a_stream_must_end_with_a_finish_reason(world, openai_server, dropped, status):
    openai_server.respond = lambda request: Reply("Your refund of $1,2", dropped=dropped)
    assert drafted(world, openai_server, streamed).status == status
