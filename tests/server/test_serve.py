"""`firmloop init` and `firmloop serve`, as a person runs them."""

import csv
import json
import re
import socket
import subprocess
import sys

import pytest

from firmloop.cli.scaffold import scaffold
from firmloop.server import Misconfigured, expose
from tests.server.hosts import BIN, Host, eventually
from tests.support.refunds import World

SERVE = [BIN / "firmloop", "serve", "--domain", "refunds:refunds", "--port", "{port}"]
TASK = {"domain": "refunds", "task": {"order_id": "7", "cents": 1200}}


def run(folder, *command):
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_a_new_project_passes_its_test_and_two_people_complete_a_case_in_it(tmp_path):
    made = run(tmp_path, BIN / "firmloop", "init", "my project", "--json")
    folder = tmp_path / json.loads(made.stdout)["folder"]
    assert "2 passed" in run(folder, BIN / "pytest", "-q", "-p", "no:schemathesis").stdout
    assert (folder / "tokens.csv").stat().st_mode & 0o077 == 0

    people = {
        row["name"]: bearer(row["token"]) for row in csv.DictReader((folder / "tokens.csv").read_text().split("\n"))
    }
    with Host([*SERVE, "--tokens", "tokens.csv"], folder) as server:
        request = server.call("POST", "/api/cases", people["ann"], json=TASK).json()["pending"]["id"]
        done = server.call("POST", f"/api/requests/{request}/answers", people["bo"], json={"action": "approve"})
    assert done.json()["results"]["receipt"]["value"] == "Refunded 1200 cents on order 7."
    assert "token=" not in server.log.read_text()


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "server.py").write_text("mine")
    refused = run(tmp_path, BIN / "firmloop", "init")
    assert (refused.returncode, [each.name for each in tmp_path.iterdir()]) == (1, ["server.py"])
    assert "already has server.py" in refused.stderr


def test_init_in_a_fresh_repository_keeps_its_readme_and_ignores_the_tokens(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    (tmp_path / ".gitignore").write_text("build")
    scaffold(tmp_path)
    assert (tmp_path / "README.md").read_text() == "mine"
    assert {"build", "tokens.csv", ".env"} <= set((tmp_path / ".gitignore").read_text().splitlines())


def test_with_nothing_configured_only_the_printed_link_lets_anyone_in(tmp_path):
    scaffold(tmp_path)
    with Host([*SERVE, "--as", "dee"], tmp_path) as server:
        token = eventually(lambda: re.search(rf"{server.url}/inbox/sign-in\?token=(\S+)", server.log.read_text()))[1]
        assert server.call("GET", "/api/cases", {}).status_code == 401
        assert server.call("POST", "/api/cases", bearer(token), json=TASK).status_code == 201
        assert server.call("GET", "/api/me", bearer(token)).json() == {"name": "dee", "roles": ["finance", "operator"]}
        server.process.terminate()
        server.process.wait(60)
    assert "Traceback" not in server.log.read_text()


def test_with_nothing_configured_it_listens_on_loopback_only(tmp_path):
    refused = run(tmp_path, BIN / "firmloop", "serve", "--host", "0.0.0.0")
    assert refused.returncode == 1
    assert "--tokens" in refused.stderr


def test_a_port_that_is_taken_is_one_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = run(tmp_path, BIN / "firmloop", "serve", "--port", str(taken.getsockname()[1]))
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "already in use" in refused.stderr


@pytest.mark.parametrize("code", ["import firmloop.server", "from firmloop.cli import main; main()"])
def test_a_missing_extra_names_its_install_command(tmp_path, code):
    without = "import sys; sys.modules.update(dict.fromkeys(['fastapi', 'jwt', 'uvicorn']))"
    refused = run(tmp_path, sys.executable, "-c", f"{without}; {code}", "serve")
    assert refused.returncode == 1
    assert "pip install 'firmloop[server]'" in refused.stderr.splitlines()[-1]


def test_a_deployed_server_does_not_fall_back_to_a_file_in_its_container():
    with pytest.raises(Misconfigured, match="FIRMLOOP_STORE"):
        expose(World(None).domain())
