"""Killed processes, and answers from other ones."""

import multiprocessing
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from langchain.agents.middleware import after_model, wrap_tool_call
from langgraph.checkpoint.sqlite import SqliteSaver

from tests.middleware.shop import ANN, BO, OPS, THREAD, Shop, approving, asked, refund_tool, refunding, told

PAID = [("7", 500, "EUR")]


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def run_until_killed(store, folder, point):
    @after_model
    def after_answer(state, runtime):
        if point == "model":
            die()

    @wrap_tool_call
    def after_record(request, handler):
        handler(request)
        die()

    shop = Shop(store, folder)
    refund = refund_tool(shop.bank, die) if point == "effect" else shop.refund
    with SqliteSaver.from_conn_string(str(folder / "agent.db")) as saver:
        shop.open(tools=[refund], before=[after_answer, after_record], checkpointer=saver)
        # With this durability, a kill loses every checkpoint of its run.
        (request,) = asked(
            shop.agent.invoke({"messages": ["Refund order 7"]}, THREAD, context={"actor": ANN}, durability="exit")
        )
        shop.resume(approving(request))


@pytest.fixture
def killed(each_shop, tmp_path):
    """A shop that takes over from a killed one, after its lease. Its model would ask for another sum."""

    def kill(point):
        processes = multiprocessing.get_context("forkserver")
        processes.set_forkserver_preload([__name__])
        process = processes.Process(target=run_until_killed, args=(each_shop.store, tmp_path, point))
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        gate = each_shop.gated(clock=lambda: datetime.now(UTC) + timedelta(minutes=5))
        return each_shop.open(refunding(999) if point == "model" else "Done.", gate=gate, checkpointer=saver)

    with SqliteSaver.from_conn_string(str(tmp_path / "agent.db")) as saver:
        yield kill


def test_a_kill_after_the_model_answered_does_not_ask_it_again(killed):
    shop = killed("model")
    assert shop.request()["arguments"]["cents"] == 500 and shop.model.calls == 0


def test_a_kill_after_the_effect_leaves_a_doubt_and_no_second_effect(killed):
    shop = killed("effect")
    paused = shop.agent.get_state(THREAD).config
    assert "unknown" in told(shop.resume())[0].content
    (doubt,) = shop.gate.runtime.inbox(OPS)
    shop.gate.runtime.resolve(doubt.id, performed=True, by=OPS, reason="It is in the bank's log.", value="refunded")
    assert told(shop.resume(config=paused))[0].content == "refunded"
    assert shop.bank.entries == PAID and shop.gate.runtime.inbox(BO) == []


def test_a_kill_before_the_agents_checkpoint_gives_the_recorded_output(killed):
    shop = killed("record")
    assert told(shop.resume())[0].content == "refunded 500" and shop.bank.entries == PAID


APP = """
from firmloop import FirmloopMiddleware
from tests.middleware.shop import FINANCE, Log, refund_tool

gate = FirmloopMiddleware({"refund": FINANCE}, tools=[refund_tool(Log("bank"))])
"""


def test_the_command_line_answers_a_request(shop, tmp_path):
    request = shop.open().request()
    (tmp_path / "app.py").write_text(APP)
    command = ["approve", request["id"], "--domain", "app:gate.domains", "--store", shop.store, "--as", "bo"]
    done = subprocess.run(
        [sys.executable, "-m", "firmloop", *command, "--role", "finance"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(Path(__file__).parents[2])},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert shop.bank.entries == PAID
    assert told(shop.resume(by=ANN))[0].content == "refunded 500" and shop.bank.entries == PAID
