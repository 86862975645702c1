"""Real servers on loopback, each in a process group of its own: `langgraph dev`, Aegra, Redis and `firmloop serve`."""

import fcntl
import hashlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
from langgraph_sdk import get_sync_client

from firmloop.server.tls import ssl_context
from tests.support.postgres import NotInstalled, free_port

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
AEGRA = "aegra-cli==0.11.0", "aegra-api==0.11.0"
FOR_AGENTS = "deepagents", "langchain-mcp-adapters"


def eventually(look, seconds=60):
    """The first true value that `look` gives."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return found


class Process:
    """A program that listens on the port that it finds in its command as `{port}`."""

    def __init__(self, command, folder, env=None, logs=None):
        self.port, self.folder, self.env, self.process = free_port(), folder, env or {}, None
        self.command = [str(part).format(port=self.port) for part in command]
        self.url, self.log = f"http://127.0.0.1:{self.port}", (logs or folder) / f"{self.port}.log"

    def __enter__(self):
        return self.spawn().ready()

    def __exit__(self, *_):
        self.kill()

    def spawn(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env={**os.environ, "LANGGRAPH_NO_VERSION_CHECK": "true", **self.env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    def ready(self):
        try:
            eventually(lambda: self.process.poll() is not None or self._answers(), 120)
            assert self.process.poll() is None
        except AssertionError:
            self.kill()
            raise AssertionError(f"{self.command} did not start:\n{self.log.read_text()[-5000:]}") from None
        return self

    def kill(self):
        """As `kill -9` does, with all of its children."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Host(Process):
    def _answers(self):
        with suppress(httpx.TransportError):
            return super()._answers() and self.call("GET", "/api/health?probe=ready", {}).is_success

    def sdk(self, headers):
        return get_sync_client(url=self.url, api_key=None, headers=headers)

    def call(self, method, path, headers, **options):
        options = {"timeout": 60, "trust_env": False, "verify": ssl_context(), **options}
        return httpx.request(method, self.url + path, headers=headers, **options)


def langgraph_dev(folder, env, *options, logs=None):
    command = [BIN / "langgraph", "dev", "--no-browser", "--host", "127.0.0.1", "--port", "{port}", *options]
    return Host(command, folder, env, logs)


def redis(folder):
    if not shutil.which("redis-server"):
        raise NotInstalled("There is no redis-server.")
    return Process(["redis-server", "--bind", "127.0.0.1", "--port", "{port}", "--save", ""], folder)


def aegra(folder, env):
    return Host([aegra_environment() / "bin/aegra", "serve", "--host", "127.0.0.1", "--port", "{port}"], folder, env)


def aegra_environment():
    """Aegra needs Python 3.12, so it has an environment of its own. It is built once, and again when pins change."""
    home = ROOT / ".venv" / "aegra"
    pins = [ROOT / "pyproject.toml", ROOT / "constraints.txt"]
    stamp = home / hashlib.sha256(repr([AEGRA, FOR_AGENTS, ROOT, *map(Path.read_text, pins)]).encode()).hexdigest()
    home.parent.mkdir(exist_ok=True)
    with (home.parent / "aegra.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists():
            if not (home / "bin/python").exists():
                subprocess.run([BIN / "uv", "venv", "--quiet", "--python", _recent_python(), home], check=True)
            install = [BIN / "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", home]
            subprocess.run(
                [*install, "--constraint", pins[1], *AEGRA, *FOR_AGENTS, "--editable", f"{ROOT}[agents,server]"],
                check=True,
            )
            stamp.touch()
    return home


def _recent_python():
    pyenv = Path(os.environ.get("PYENV_ROOT", "~/.pyenv")).expanduser()
    candidates = [
        os.environ.get("FIRMLOOP_TEST_PYTHON312"),
        sys.executable,
        *(shutil.which(f"python3.{minor}") for minor in (12, 13, 14)),
        *sorted(pyenv.glob("versions/3.1[2-9]*/bin/python")),
    ]
    for python in filter(None, candidates):
        is_recent = [python, "-c", "import sys; sys.exit(sys.version_info < (3, 12))"]
        if subprocess.run(is_recent, capture_output=True).returncode == 0:
            return python
    raise NotInstalled("There is no Python 3.12 or later.")
