"""The tools that deepagents adds itself, which cannot be wrapped."""

import asyncio

import pytest
from deepagents import create_deep_agent
from deepagents.backends import FilesystemBackend
from deepagents.middleware.subagents import GENERAL_PURPOSE_SUBAGENT
from langchain_core.tools import ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from firmloop import DomainError
from firmloop.middleware import Gate
from firmloop.testing import tool_call
from tests.middleware.shop import BO, FINANCE, OPS, THREAD, approving, then_done, told

DELEGATE = tool_call("task", description="Take a note.", subagent_type="general-purpose")
WRITE = tool_call("write_file", file_path="/note", content="hello")


def open_deep(shop, folder, *replies, subagents=()):
    shop.agent = create_deep_agent(
        then_done(*replies),
        subagents=subagents,
        middleware=[shop.gate],
        backend=FilesystemBackend(root_dir=folder, virtual_mode=True),
        checkpointer=InMemorySaver(),
    )
    return shop


def test_a_subagent_without_the_gate_raises_an_error_whose_advice_works(shop, tmp_path):
    gate = shop.gated({"write_file": Gate(FINANCE, reads=[])})
    with pytest.raises(DomainError, match=r'"middleware": \[gate\].*general-purpose'):
        open_deep(shop, tmp_path, DELEGATE, WRITE).say()

    helper = {**GENERAL_PURPOSE_SUBAGENT, "middleware": [gate]}
    request = open_deep(shop, tmp_path, DELEGATE, WRITE, subagents=[helper]).request()
    assert not (tmp_path / "note").exists()
    shop.resume(approving(request))
    assert (tmp_path / "note").read_text() == "hello"


@pytest.mark.parametrize("is_async", [False, True])
def test_an_error_that_a_tool_reports_can_be_a_refusal(shop, tmp_path, is_async):
    (tmp_path / "note").write_text("hello")
    gate = shop.gated({"edit_file": Gate(FINANCE, reads=[], refusals=[ToolException])})
    edit = tool_call("edit_file", file_path="/note", old_string="bye", new_string="ciao")
    answer = Command(resume=approving(open_deep(shop, tmp_path, edit).request()))
    out = (shop.agent.ainvoke if is_async else shop.agent.invoke)(answer, THREAD, context={"actor": BO})
    (reply,) = told(asyncio.run(out) if is_async else out)
    assert "did not run" in reply.text and "not found" in reply.text
    assert gate.runtime.inbox(OPS) == []
