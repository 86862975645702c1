"""Delivering the events that commits copy into the outbox: at least once, by any number of processes."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

from firmloop.cases.errors import FirmloopError, StoreError
from firmloop.cases.time import backoff, span
from firmloop.ledger import outbox
from firmloop.ledger.ledger import Ledger
from firmloop.ledger.outbox import Notice as Notice

_log = logging.getLogger("firmloop")


class Undelivered(FirmloopError):
    """Raised by `deliver` with a message that is safe to log. Of other errors, only the type is logged."""

    def __init__(self, message: str, *, retry: bool = True, retry_after: timedelta = timedelta(0)) -> None:
        """`retry=False` drops the notice. `retry_after` holds back all of the subscriber's notices for that long."""
        super().__init__(message)
        self.retry, self.retry_after = retry, retry_after


class Later(Exception):
    """Raised by `deliver` when it is too early. The notice comes again, and nothing is logged."""


@dataclass(frozen=True)
class Outbox:
    """One subscriber's notices. They may come in any order, and again after a crash."""

    ledger: Ledger
    subscriber: str
    kinds: Collection[str]
    deliver: Callable[[Notice], Awaitable[object]]
    """Returns once the notice is dealt with. If it raises, the notice comes again."""
    attempts: int | None = None
    """After this many failures the notice is dropped, with an error in the log. By default it never is."""
    backoff: timedelta = timedelta(seconds=1)
    """The first wait. Each later one doubles, up to `longest_wait`."""
    longest_wait: timedelta = timedelta(hours=1)
    timeout: timedelta = timedelta(seconds=30)
    """For one delivery. A notice whose process died comes again after twice this."""
    concurrency: int = 8
    poll_seconds: float = 0.5

    def subscribe(self) -> None:
        """From now on every commit, by any process, leaves notices of these kinds and no others."""
        outbox.subscribe(self.ledger, self.subscriber, [str(kind) for kind in self.kinds])

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Subscribe, and deliver in the background until the block ends."""
        await asyncio.to_thread(self.subscribe)
        task = asyncio.create_task(self._run(), name=f"firmloop-outbox-{self.subscriber}")
        try:
            yield
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

    async def tick(self) -> int:
        """Try each notice that is due now. Returns how many tries were made."""
        count = 0
        while notices := await asyncio.to_thread(self._claim, self.concurrency):
            await asyncio.gather(*map(self._attempt, notices))
            count += len(notices)
        return count

    async def _run(self) -> None:
        under_way: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as group:
            while True:
                try:
                    notices = await asyncio.to_thread(self._claim, self.concurrency - len(under_way))
                except StoreError as error:
                    _log.warning("%s", error)
                    notices = []
                under_way |= {group.create_task(self._attempt(notice)) for notice in notices}
                if under_way:
                    _, under_way = await asyncio.wait(
                        under_way, timeout=self.poll_seconds, return_when=asyncio.FIRST_COMPLETED
                    )
                else:
                    await asyncio.sleep(self.poll_seconds)

    def _claim(self, room: int) -> list[Notice]:
        now = self.ledger.now()
        return outbox.claim(self.ledger, self.subscriber, now, now + 2 * span(self.timeout), room)

    async def _attempt(self, notice: Notice) -> None:
        again, pause = False, timedelta(0)
        try:
            async with asyncio.timeout(self.timeout.total_seconds()):
                await self.deliver(notice)
        except Later:
            again = True
        except Exception as error:
            again = self.attempts is None or notice.attempt < self.attempts
            if isinstance(error, Undelivered):
                again, pause = again and error.retry, error.retry_after
            _log.log(
                logging.WARNING if again else logging.ERROR,
                "%s: event %d of case %s was not delivered (attempt %d, %s): %s",
                *(self.subscriber, notice.seq, notice.case_id, notice.attempt, "will retry" if again else "giving up"),
                error if isinstance(error, Undelivered | StoreError) else type(error).__name__,
            )
        with suppress(StoreError):  # The claim runs out, and the notice comes again.
            await asyncio.to_thread(self._finish, notice, again, pause)

    def _finish(self, notice: Notice, again: bool, pause: timedelta) -> None:
        if pause:
            outbox.pause(self.ledger, self.subscriber, self.ledger.now() + span(pause))
        if again:
            wait = backoff(self.backoff, notice.attempt, self.longest_wait)
            outbox.postpone(self.ledger, self.subscriber, notice, self.ledger.now() + wait)
        else:
            outbox.remove(self.ledger, self.subscriber, notice)
