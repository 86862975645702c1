"""Worker processes behind one door. A call whose worker dies or goes silent is sent again to another."""

import asyncio
import itertools
import json
import multiprocessing
import os
import random
import signal
import socket
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing.process import BaseProcess
from typing import Any

from benchmarks.chaos.journal import Line

CALLS_PER_WORKER = 3
_READS = ("get", "events", "inbox")
_LONGEST_MESSAGE = 2**28


class Refused(Exception):
    """A receiver did nothing, and says so."""


class Lost(Exception):
    """A receiver's answer does not arrive, whatever it did."""


class Unanswered(Exception):
    """A service never answers, and its caller waits on."""


@dataclass(eq=False)
class Member:
    process: BaseProcess
    writer: asyncio.StreamWriter
    slot: int
    release: int | None
    calls: dict[int, tuple[str, asyncio.Future[Line | None]]] = field(default_factory=dict)
    killed: bool = False
    thawed: asyncio.Event | None = None
    """Present while the process is frozen."""
    needed_until: float = 0
    """By `time.monotonic`. A call of its hangs, so a deploy lets it live until then."""
    retired: bool = False
    """It gets no more calls."""

    @property
    def awake(self) -> bool:
        return not self.killed and not self.retired and self.thawed is None

    @property
    def under_way(self) -> int:
        """How many calls that change a case it has been sent and has not answered."""
        return sum(method not in _READS for method, _ in self.calls.values())

    def send(self, **message: Any) -> None:
        if not self.killed and not self.writer.is_closing():
            self.writer.write(json.dumps(message).encode() + b"\n")

    def signal(self, which: signal.Signals) -> None:
        if self.process.pid and self.process.is_alive():
            with suppress(ProcessLookupError):
                os.kill(self.process.pid, which)

    def kill(self) -> None:
        self.killed = True
        self.signal(signal.SIGKILL)

    def give_up_calls(self) -> None:
        while self.calls:
            _, (_, reply) = self.calls.popitem()
            if not reply.done():
                reply.set_result(None)


@dataclass(frozen=True)
class Ask:
    """A worker's call of a service of the outside world."""

    caller: Member
    service: str
    arguments: Line
    during: int | None
    """The client's call that the worker is carrying out. None if it is running a timer."""


Services = Callable[[Ask], Awaitable[Any]]


class Fleet:
    def __init__(self, size: int, module: str, arguments: Sequence[Any], seed: int, release: int | None = None) -> None:
        """Each worker runs the module's `work(socket, *arguments)`, with its release last if it has one.

        This process need not import the module.
        """
        self._releases, self._in_slot = [release] * size, dict[int, Member]()
        self.size, self._module, self._arguments = size, module, arguments
        self.members: list[Member] = []
        self.acknowledged = 0
        self.on_dispatch: Callable[[], None] = lambda: None
        self.room = asyncio.Semaphore(size * CALLS_PER_WORKER)
        self._random, self._ids = random.Random(f"{seed} fleet"), itertools.count()
        # Forking from a server that has done the imports makes a restart take milliseconds.
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload([__name__, module])

    async def run(self, services: Services, scenario: Callable[[], Awaitable[None]]) -> None:
        """Keep the workers up until `scenario` returns. An error in any task ends the run."""
        async with asyncio.TaskGroup() as self.tasks:
            self._services = services
            self._keepers = [self.tasks.create_task(self._keep_one(slot)) for slot in range(self.size)]
            await scenario()
            for keeper in self._keepers:
                keeper.cancel()

    def replace(self, slot: int, release: int) -> None:
        self._releases[slot] = release
        if (member := self._in_slot.pop(slot, None)) and not member.killed:
            member.retired = True
            asyncio.get_running_loop().call_later(max(0, member.needed_until - time.monotonic()), member.kill)
            self._keepers.append(self.tasks.create_task(self._keep_one(slot)))

    async def has_acknowledged(self, calls: float) -> None:
        while self.acknowledged < calls:
            await asyncio.sleep(0.01)

    async def call(
        self, method: str, on_release: int | None = None, rather_not: int | None = None, **arguments: Any
    ) -> Line:
        """A method of `Runtime`. Gives its `value` as JSON, or the `error` and `message` of its refusal.

        It also gives the id of the `call` that was answered, when that was `sent_at`, and the worker's `release`.
        It goes to a worker `on_release` if that is given, and to the release `rather_not` only if there is no other.
        """
        async with self.room:
            while True:
                while not (
                    awake := [each for each in self.members if each.awake and on_release in (None, each.release)]
                ):
                    await asyncio.sleep(0.01)
                member = min(
                    awake, key=lambda each: (each.release == rather_not, len(each.calls), self._random.random())
                )
                id_, future = next(self._ids), asyncio.get_running_loop().create_future()
                member.calls[id_], sent_at = (method, future), time.time()
                member.send(call=id_, method=method, arguments=arguments)
                self.on_dispatch()
                reply: Line | None = await future
                if reply is not None and reply.get("error") != "StoreError":
                    self.acknowledged += method not in _READS and "error" not in reply
                    return reply | {"sent_at": sent_at, "release": member.release}

    async def value(self, method: str, **arguments: Any) -> Any:
        """For a call that must not be refused."""
        reply = await self.call(method, **arguments)
        if "error" in reply:
            raise RuntimeError(f"{method}({arguments}) was refused: {reply['message']}")
        return reply["value"]

    async def _keep_one(self, slot: int) -> None:
        while True:
            (ours, theirs), release = socket.socketpair(), self._releases[slot]
            arguments = [*self._arguments, *([] if release is None else [release])]
            with theirs:
                process = self._context.Process(target=_work, args=(self._module, theirs, *arguments), daemon=True)
                process.start()
            reader, writer = await asyncio.open_connection(sock=ours, limit=_LONGEST_MESSAGE)
            member = self._in_slot[slot] = Member(process, writer, slot, release)
            if release != self._releases[slot]:  # It was replaced while it started.
                member.kill()
            try:
                await self._listen(member, reader)
                if not member.killed:
                    raise RuntimeError("A worker ended by itself. Its traceback is above.")
            finally:
                member.kill()
                member.give_up_calls()
                self.members = [each for each in self.members if each is not member]
                writer.close()
            if member.retired:
                return

    async def _listen(self, member: Member, reader: asyncio.StreamReader) -> None:
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            while True:
                message = json.loads(await reader.readuntil())
                if "ready" in message:
                    self.members.append(member)
                elif "ask" in message:
                    self.tasks.create_task(_serve(member, message, self._services))
                elif call := member.calls.pop(message["call"], None):
                    call[1].set_result(message)


def _work(module: str, *arguments: Any) -> None:
    import_module(module).work(*arguments)


async def _serve(member: Member, message: Line, services: Services) -> None:
    ask = Ask(member, message["service"], message["arguments"], message["during"])
    try:
        member.send(ask=message["ask"], value=await services(ask))
    except Refused as error:
        member.send(ask=message["ask"], refused=str(error))
    except Lost as error:
        member.send(ask=message["ask"], lost=str(error))
    except Unanswered:
        pass
