import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.operations.stores import finished, sql, waiting
from tests.support.refunds import World

OPERATOR = ("--as", "olga", "--role", "operator")


@pytest.fixture
def rt(cli, tmp_path, monkeypatch):
    """One finished and one waiting case. `shop:same` and `shop:newer` are their domain, and its next version."""
    with closing(World(f"sqlite:///{tmp_path / 'store.db'}")) as world:
        monkeypatch.setenv("FIRMLOOP_STORE", world.store)
        shop = SimpleNamespace(same=world.domain(), newer=world.domain(domain={"version": 2}))
        monkeypatch.setitem(sys.modules, "shop", shop)
        world.drafts, rt = [10], world.runtime(clock=None)
        finished(rt, "done"), waiting(rt, "waits")
        yield rt


def test_verify_exits_with_4_on_a_fault_and_prints_it_as_text(cli, rt):
    assert (cli("verify").code, "2 cases" in cli("verify").out) == (0, True)
    sql(rt, "UPDATE firmloop_cases SET id = ? WHERE id = 'done'", "x\x1b[2J\nall verify")
    ran = cli("verify")
    assert (ran.code, "\x1b" in ran.out, "\nall verify" in ran.out) == (4, False, False)
    assert "done: Its row is gone" in ran.out
    assert [each["fault"] for each in cli("verify", "--json").json["findings"]] == ["chain", "missing"]


def test_a_mistyped_store_does_not_verify(cli):
    assert "holds no case" in cli("verify", "--store", "sqlite:///typo.db").refusal


def test_an_export_and_heads_are_checked_without_the_store(cli, rt, monkeypatch):
    assert cli("export", "-o", "all.jsonl", "--json").json["cases"] == 2
    assert cli("heads", "-o", "heads.jsonl").code == 0
    assert Path("all.jsonl").stat().st_mode & 0o777 == 0o600
    kept = Path("heads.jsonl").read_text()
    assert "File exists" in cli("heads", "-o", "heads.jsonl").refusal
    assert cli("heads").out == kept == Path("heads.jsonl").read_text()
    assert "no case 'typo'" in cli("export", "typo", "-o", "none.jsonl").refusal
    assert not Path("none.jsonl").exists()
    Path("one.jsonl").write_text("\ufeff" + cli("export", "done", "--no-content").out + "\n", newline="\r\n")

    monkeypatch.setenv("FIRMLOOP_STORE", "no store at all")
    assert cli("verify", "--file", "all.jsonl", "--heads", "heads.jsonl").code == 0
    assert "only its chains" in cli("verify", "--file", "one.jsonl").out
    assert cli("verify", "--file", "one.jsonl", "--heads", "heads.jsonl").code == 4
    assert "Line 1" in cli("verify", "--file", "all.jsonl", "--heads", "all.jsonl").refusal
    assert "No such file" in cli("verify", "--file", "typo").refusal


def test_replay_names_the_waiting_case_that_a_deploy_would_touch(cli, rt):
    assert cli("replay", "--domain", "shop:same").code == 0
    ran = cli("replay", "--domain", "shop:newer")
    assert (ran.code, "waits (waiting): Its Request would be replaced" in ran.out) == (4, True)
    assert cli("replay", "--domain", "shop:newer", "--waiting", "--json").json["cases"] == 1
    assert "The cases are of refunds" in cli("replay").refusal


def test_erase_and_prune_need_an_operator(cli, rt):
    assert "needs the role" in cli("erase", "done", "--as", "ann").refusal
    assert "Cancel it first" in cli("erase", "waits", *OPERATOR).refusal
    assert cli("erase", "done", "--reason", "request 41", *OPERATOR).out == "Erased 1 case.\n"
    assert rt.events("done")[-1].data["reason"] == "request 41"
    assert "unit" in cli("prune", "--older-than", "90", *OPERATOR).refusal
    assert cli("prune", "--older-than", "1d", "--json", *OPERATOR).json["pruned"] == 0
    assert cli("prune", "--older-than", "0s", "--dry-run", *OPERATOR).out.startswith("Would prune 1 case")
    assert [cli(command, "done").code for command in ("show", "audit", "judgements")] == [0, 0, 0]
    assert cli("prune", "--older-than", "0s", "--domain", "refunds", *OPERATOR).out.startswith("Pruned 1 case")
    assert [cli(command, "done").code for command in ("show", "audit", "judgements", "verify")] == [0, 0, 0, 0]
    assert cli("cases").code == 0


def test_a_person_at_a_terminal_is_asked_first(cli, rt, terminal):
    assert cli("erase", "done", *OPERATOR, stdin="n\n").code == 1
    assert cli("prune", "--older-than", "0s", *OPERATOR, stdin="\n").code == 1
    assert rt.verify().erased + rt.verify().pruned == 0
    assert "Erased 1 case" in cli("erase", "done", *OPERATOR, stdin="y\n").out


def test_an_export_goes_down_a_pipe_without_importing_langgraph(rt):
    program = "import atexit, sys; atexit.register(lambda: print('langgraph' in sys.modules, file=sys.stderr))\n"
    program += "from firmloop.cli import main; main()"
    ran = subprocess.run(
        [sys.executable, "-c", program, "export", "--json"], capture_output=True, text=True, check=True
    )
    assert (json.loads(ran.stdout.splitlines()[-1])["type"], ran.stderr) == ("end", "False\n")
