"""Throwaway PostgreSQL and PgBouncer servers on loopback, for tests, benchmarks and chaos runs.

with Postgres(fsync=True) as server, server.database() as url:
    ...
    server.restart(crash=True)

with ReplicatedPostgres() as servers, servers.database() as url:
    ...
    servers.fail_over()
"""

import atexit
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
from psycopg import sql

STARTUP_SECONDS = 60


class NotInstalled(RuntimeError):
    """The machine lacks the program that a server needs."""


class Databases:
    """Makes and drops databases on the server that `url` reaches."""

    def __init__(self, url):
        self.url = url

    def create_database(self):
        """Return the URL of a new, empty database."""
        name = f"firmloop_test_{secrets.token_hex(8)}"
        self._administer("CREATE DATABASE {} TEMPLATE template0", name)
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}".removesuffix("?")

    def drop_database(self, url):
        self._administer("DROP DATABASE IF EXISTS {} WITH (FORCE)", urlsplit(url).path.removeprefix("/"))

    @contextmanager
    def database(self):
        """The URL of an empty database that is dropped afterwards."""
        url = self.create_database()
        try:
            yield url
        finally:
            self.drop_database(url)

    def _administer(self, statement, name):
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(sql.SQL(statement).format(sql.Identifier(name)))


class _Daemon:
    """A child process with a folder and a port of its own, ready once `url` accepts a connection."""

    url: str
    _stop_signal: signal.Signals
    _abort_signal: signal.Signals

    def __init__(self, name):
        self.port = free_port()
        self.process = None
        self.folder = Path(tempfile.mkdtemp(prefix=f"firmloop-{name}-"))
        self.log = self.folder / "server.log"
        self._account = {}
        if os.geteuid() == 0:  # Both programs refuse to run as root.
            nobody = pwd.getpwnam("nobody")
            self._account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        atexit.register(self.close)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.close()

    def start(self):
        """Start the server, on the same port and data as before, and wait until it answers."""
        self.process = self._spawn(self._command())
        deadline = time.monotonic() + STARTUP_SECONDS
        while True:
            try:
                psycopg.connect(self.url, connect_timeout=5).close()
                return
            except psycopg.OperationalError as error:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise self._failure() from error
                time.sleep(0.02)

    def stop(self):
        """Disconnect every client and shut down cleanly. The data stays."""
        self._end(self._stop_signal)

    def close(self):
        """End the server and delete its data."""
        self._end(self._abort_signal)
        shutil.rmtree(self.folder, ignore_errors=True)
        atexit.unregister(self.close)

    def _command(self):
        raise NotImplementedError

    def _spawn(self, command):
        with self.log.open("ab") as log:
            return subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._account
            )

    def _end(self, how):
        if self.process:
            self.process.send_signal(how)
            self.process.wait()
            self.process = None

    def _failure(self):
        return RuntimeError(f"{type(self).__name__} did not start:\n{self.log.read_text()[-2000:]}")

    def _write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        path.chmod(0o644)  # Readable by the server's account under any umask; the folder keeps others out.
        return path


class Postgres(_Daemon, Databases):
    """A PostgreSQL server of one's own. `settings` are lines of postgresql.conf, such as `max_connections=20`."""

    _stop_signal = signal.SIGINT
    _abort_signal = signal.SIGQUIT

    def __init__(self, *, fsync=False, standby_of=None, **settings):
        self._programs = _postgres_programs()
        _Daemon.__init__(self, "postgres")
        password = urlsplit(standby_of.url).password if standby_of else secrets.token_hex(12)
        Databases.__init__(self, f"postgresql://postgres:{password}@127.0.0.1:{self.port}/postgres")
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "max_connections": 300,
            "fsync": fsync,
            "full_page_writes": fsync,
            **settings,
        }
        if standby_of:
            self.follow(standby_of)
            return
        # SCRAM would add several milliseconds to every connection.
        login = ["--username=postgres", "--auth=md5", f"--pwfile={self._write('password', password)}"]
        self._run("initdb", "data", "--encoding=UTF8", "--no-locale", "-N", *login)

    def follow(self, primary):
        """Replace this stopped server's data with a copy of the primary's. It then starts as a streaming standby."""
        shutil.rmtree(self.folder / "data", ignore_errors=True)
        self._run("pg_basebackup", "-D", "data", "-d", primary.url, "--write-recovery-conf", "--checkpoint=fast", "-N")

    def promote(self):
        """Turn a standby into a primary, and wait until it is one."""
        self._run("pg_ctl", "promote", "-D", "data", "--wait")

    def crash(self):
        """Abort every server process with no checkpoint, so that the next start recovers from the log."""
        self._end(signal.SIGQUIT)

    def restart(self, *, crash=False):
        self.crash() if crash else self.stop()
        self.start()

    def _command(self):
        return [self._programs / "postgres", "-D", "data", *(f"--{k}={v}" for k, v in self._settings.items())]

    def _run(self, program, *arguments):
        if self._spawn([self._programs / program, *arguments]).wait():
            raise self._failure()


class ReplicatedPostgres(Databases):
    """A primary and a synchronous standby. Its URLs name both, and lead to whichever is the primary."""

    def __init__(self, **settings):
        self._settings = {"synchronous_standby_names": "*", "wal_keep_size": "512MB", **settings}
        self.primary, self.standby = Postgres(**self._settings), None

    def __enter__(self):
        self.primary.start()
        self.standby = Postgres(standby_of=self.primary, **self._settings)
        self._start_standby()
        account = urlsplit(self.primary.url).netloc
        self.url = f"postgresql://{account},127.0.0.1:{self.standby.port}/postgres?target_session_attrs=read-write"
        return self

    def __exit__(self, *_):
        self.primary.close()
        self.standby.close()

    def fail_over(self):
        """Crash the primary and promote the standby. The old primary comes back as the new standby.

        Commits wait until it has, so no acknowledged commit is lost however often this is called.
        """
        self.primary.crash()
        self.standby.promote()
        self.primary, self.standby = self.standby, self.primary
        self.standby.follow(self.primary)
        self._start_standby()

    @contextmanager
    def without_standby(self):
        self.standby.stop()
        try:
            yield
        finally:
            self._start_standby()

    def _start_standby(self):
        self.standby.start()
        deadline = time.monotonic() + STARTUP_SECONDS
        with psycopg.connect(self.primary.url, autocommit=True) as connection:
            while not connection.execute("SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'").fetchall():
                if time.monotonic() > deadline:
                    raise RuntimeError(f"The standby did not catch up:\n{self.standby.log.read_text()[-2000:]}")
                time.sleep(0.02)


class PgBouncer(_Daemon):
    """PgBouncer in transaction mode before the database at `upstream`. Connect to its `url` instead."""

    # It holds no data, and a shell makes background jobs ignore SIGQUIT.
    _stop_signal = _abort_signal = signal.SIGKILL

    def __init__(self, upstream, **settings):
        self._program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
        if not self._program:
            raise NotInstalled("PgBouncer is not installed.")
        super().__init__("pgbouncer")
        self.url = through_port(upstream, self.port)
        with psycopg.connect(upstream) as connection:
            info = connection.info
            target = f"host={info.host} port={info.port}"
            users = self._write("users.txt", f'"{info.user}" "{info.password}"\n')
        settings = {
            "listen_addr": "127.0.0.1",
            "listen_port": self.port,
            "unix_socket_dir": "",
            "pool_mode": "transaction",
            "max_client_conn": 500,
            "auth_type": "plain" if urlsplit(upstream).password else "trust",
            "auth_file": users,
            **settings,
        }
        lines = ["[databases]", f"* = {target}", "[pgbouncer]", *(f"{k} = {v}" for k, v in settings.items())]
        self._configuration = self._write("pgbouncer.ini", "\n".join(lines) + "\n")

    def _command(self):
        return [self._program, self._configuration]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def through_port(url, port):
    """The same account and database, reached through a proxy on a local port."""
    parts = urlsplit(url)
    account, at, _ = parts.netloc.rpartition("@")
    return parts._replace(netloc=f"{account}{at}127.0.0.1:{port}").geturl()


def _postgres_programs():
    # Debian keeps the server's programs off the PATH, in a folder for each version.
    packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = packaged[-1] if packaged else shutil.which("initdb")
    if not initdb:
        raise NotInstalled("PostgreSQL is not installed.")
    return Path(initdb).resolve().parent
