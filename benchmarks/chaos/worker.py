"""A process that runs cases, as an application server would. Clients, the model and receivers are across a socket."""

import itertools
import json
import logging
import os
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from firmloop import Actor, FirmloopError, NotPerformed, Runtime, StoreError
from firmloop.cases.views import to_json
from firmloop.runtime.worker import Worker
from firmloop.testing import ScriptedModel

_CLIENTS_CALL = ContextVar[int | None]("clients_call", default=None)


class Link:
    def __init__(self, channel: socket.socket) -> None:
        self._channel, self._sending = channel, threading.Lock()
        self._ids, self._replies = itertools.count(), dict[int, Future[dict[str, Any]]]()

    def send(self, **message: Any) -> None:
        with self._sending, suppress(ConnectionError):
            self._channel.sendall(json.dumps(message).encode() + b"\n")

    def ask(self, service: str, /, **arguments: Any) -> Any:
        """Call a service of the outside world, and wait for its answer."""
        id_ = next(self._ids)
        future = self._replies[id_] = Future()
        self.send(ask=id_, service=service, arguments=arguments, during=_CLIENTS_CALL.get())
        reply = future.result()
        if "refused" in reply:
            raise NotPerformed(reply["refused"])
        if "lost" in reply:
            raise TimeoutError(reply["lost"])
        return reply["value"]

    def model(self) -> ScriptedModel:
        """Gives whatever the run's script answers to the last message, which is JSON."""
        return ScriptedModel(lambda messages: self.ask("model", **json.loads(messages[-1].text)), repeat=True)

    def listen(self, on_call: Callable[[dict[str, Any]], object]) -> None:
        with suppress(ConnectionError):
            for message in map(json.loads, self._channel.makefile("rb")):
                if "call" in message:
                    on_call(message)
                else:
                    self._replies.pop(message["ask"]).set_result(message)


def serve(
    channel: socket.socket, logs: Path, open_runtime: Callable[[Link], Runtime], poll_seconds: float | None = None
) -> None:
    """Answer calls until the socket closes. With `poll_seconds`, also run due timers as `firmloop worker` does."""
    logging.basicConfig(filename=logs / "workers.log", format="%(asctime)s %(process)d %(name)s %(message)s")
    link = Link(channel)
    runtime = _patiently(lambda: open_runtime(link))
    if poll_seconds is not None:
        threading.Thread(target=_or_die, args=[Worker(runtime.loop).run, poll_seconds], daemon=True).start()
    threads = ThreadPoolExecutor(1000)  # A call that hangs keeps its thread.
    link.send(ready=True)
    link.listen(lambda message: threads.submit(_or_die, _answer, runtime, link, message))
    os._exit(0)


def _patiently(open_runtime: Callable[[], Runtime]) -> Runtime:
    for _ in range(600):  # The database may be restarting.
        with suppress(StoreError):
            return open_runtime()
        time.sleep(0.1)
    return open_runtime()


def _or_die(function: Callable[..., object], *arguments: Any) -> None:
    """An error that is no refusal ends the process, and with it the run."""
    try:
        function(*arguments)
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)


def _answer(runtime: Runtime, link: Link, message: dict[str, Any]) -> None:
    _CLIENTS_CALL.set(message["call"])
    arguments = message["arguments"]
    arguments |= {name: Actor(*arguments[name]) for name in arguments.keys() & {"by", "actor"}}
    try:
        link.send(call=message["call"], value=to_json(getattr(runtime, message["method"])(**arguments)))
    except FirmloopError as error:
        link.send(call=message["call"], error=type(error).__name__, message=str(error))
