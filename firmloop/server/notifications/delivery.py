"""Running the receivers: each has its own queue in the outbox and its own threads, so none waits for another."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from datetime import timedelta
from functools import partial
from typing import Self

from anyio.from_thread import start_blocking_portal

from firmloop.ledger.ledger import NOTIFIED, Ledger
from firmloop.ledger.outbox import unsubscribe
from firmloop.server.errors import Misconfigured
from firmloop.server.notifications.environment import configured
from firmloop.server.notifications.notification import TYPES, describe
from firmloop.server.notifications.receivers import Receiver, receiver_name
from firmloop.server.notifications.webhooks import web_address
from firmloop.server.outbox import Notice, Outbox
from firmloop.server.settings import INBOX, development_url, setting

_AT_ONCE = 4
_FIRST_WAIT = timedelta(seconds=5)
_ATTEMPTS = 82  # Three days, since the waits double up to an hour.


class Notifications:
    def __init__(self, *receivers: Receiver, url: str | None = None, off: Collection[str] = ()) -> None:
        """
        Args:
            url: Where browsers reach the server, for links. By default `FIRMLOOP_URL`.
            off: Receivers to unsubscribe for every process, dropping what waits for them. Leaving one out does not.
        """
        self.receivers = receivers
        self._off = [receiver_name(name) for name in ([off] if isinstance(off, str) else off)]
        for name, count in Counter([*(each.name for each in receivers), *set(self._off)]).items():
            if count > 1:
                raise Misconfigured(f"The receiver {name!r} is named more than once.")
        self._inbox = _inbox(url or setting("FIRMLOOP_URL") or development_url()) if receivers else ""

    @classmethod
    def from_environment(cls) -> Self:
        receivers, off = configured()
        return cls(*receivers, off=off)

    @asynccontextmanager
    async def running(self, ledger: Ledger) -> AsyncIterator[None]:
        """Subscribe, and deliver in the background until the block ends."""
        async with AsyncExitStack() as stack:
            await asyncio.to_thread(self._turn_off, ledger)
            for outbox in stack.enter_context(self._outboxes(ledger)):
                await stack.enter_async_context(outbox.running())
            yield

    @contextmanager
    def in_background(self, ledger: Ledger) -> Iterator[None]:
        """`running`, for a program with no event loop."""
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(self.running(ledger)):
            yield

    async def tick(self, ledger: Ledger) -> int:
        """Subscribe, and try what is due now. Returns how many tries were made."""
        await asyncio.to_thread(self._turn_off, ledger)
        with self._outboxes(ledger) as outboxes:
            for outbox in outboxes:
                await asyncio.to_thread(outbox.subscribe)
            return sum(await asyncio.gather(*(outbox.tick() for outbox in outboxes)))

    @contextmanager
    def _outboxes(self, ledger: Ledger) -> Iterator[list[Outbox]]:
        with ExitStack() as stack:
            outboxes = []
            for receiver in self.receivers:
                # Not the event loop's threads: cases run on those, and a receiver that hangs would fill them.
                threads = ThreadPoolExecutor(_AT_ONCE, f"firmloop-notify-{receiver.name}")
                stack.callback(threads.shutdown, wait=False, cancel_futures=True)
                deliver = partial(self._deliver, ledger, receiver, threads)
                subscriber = NOTIFIED + receiver.name
                outboxes.append(
                    Outbox(ledger, subscriber, TYPES, deliver, _ATTEMPTS, backoff=_FIRST_WAIT, concurrency=_AT_ONCE)
                )
            yield outboxes

    async def _deliver(self, ledger: Ledger, receiver: Receiver, threads: ThreadPoolExecutor, notice: Notice) -> None:
        def send() -> None:
            notification = describe(ledger, notice, self._inbox, details=receiver.details)
            if notification and receiver.wants(notification):
                receiver.send(notification)

        await asyncio.wrap_future(threads.submit(send))

    def _turn_off(self, ledger: Ledger) -> None:
        for name in self._off:
            unsubscribe(ledger, NOTIFIED + name)


def _inbox(url: str | None) -> str:
    address = web_address((url or "").strip())
    if address is None or address.userinfo or address.query or address.fragment:
        raise Misconfigured(
            "Notifications link to the inbox. Set FIRMLOOP_URL, or pass url=, to the address at which browsers "
            "reach the server, such as https://approvals.example.com, with no password or query."
        )
    return str(address).rstrip("/?#").removesuffix(INBOX) + INBOX
