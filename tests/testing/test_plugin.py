"""The fixtures work in a project that has only installed Firmloop."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

USERS_TEST = """
import sys
import pytest

LOADED = set(sys.modules)

@pytest.fixture
def store():
    return "mine"

def test_the_plugin_loads_nothing_heavy():
    assert not LOADED & {"langgraph", "langchain_core", "psycopg", "pydantic"}

def test_an_approval_expires(firmloop_runtime, firmloop_clock, firmloop_model, store):
    from firmloop import Actor, Approval, Domain

    domain, model = Domain("notes", goal="sent"), firmloop_model("Hello")
    domain.generate("note", name="write")(lambda model: model.invoke("Write").text)
    domain.effect("sent", name="post", approval=Approval())(lambda note: True)
    case = firmloop_runtime(domain, model=model).start({}, by=Actor("ann"))
    assert (case.pending.arguments, case.used["tokens"], store) == ({"note": "Hello"}, 2, "mine")
    firmloop_clock.advance(days=8)
    restarted = firmloop_runtime(domain)
    assert restarted.tick() == 1 and restarted.get(case.id).status == "blocked"
"""


def test_a_users_project_gets_the_fixtures(tmp_path):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (tmp_path / "test_mine.py").write_text(USERS_TEST)
    command = [sys.executable, "-m", "pytest", "-q", "-p", project["entry-points"]["pytest11"]["firmloop"]]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "FIRMLOOP_STORE": "sqlite:///real.db"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout
    assert not (tmp_path / "real.db").exists()
