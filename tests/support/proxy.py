"""A TCP proxy on loopback that fails as a stuck pooler or a cut network does."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from tests.support.postgres import through_port


class Proxy:
    """Stands before the database at `upstream`. Connect to its `url` instead."""

    def __init__(self, upstream):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._upstream = urlsplit(upstream).hostname, urlsplit(upstream).port or 5432
        self._sockets, self._silent, self._cut_after, self._always_silent = [], set(), None, False
        self.answers_lost = 0
        # Without encryption, so that `lose_answer_to` can read along.
        url = through_port(upstream, self._listener.getsockname()[1])
        self.url = f"{url}{'&' if '?' in url else '?'}sslmode=disable"

    def __enter__(self):
        threading.Thread(target=self._serve, daemon=True).start()
        return self

    def __exit__(self, *_):
        for each in (self._listener, *self._sockets):
            _shut(each)
            each.close()

    def go_silent(self, *, for_good=False):
        """Swallow the bytes of each connection that is open. With `for_good`, those of new ones too."""
        self._always_silent = for_good
        self._silent.update(self._sockets)

    def lose_answer_to(self, text):
        """Pass on the next message that holds this text, and break its connection when the answer comes."""
        self._cut_after = text

    def _serve(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._upstream)
                self._sockets += ends
                doomed = threading.Event()
                for pump in (self._send, self._answer):
                    threading.Thread(target=pump, args=[*ends, doomed], daemon=True).start()

    def _send(self, client, server, doomed):
        for data in self._received(client, server):
            if self._cut_after and self._cut_after in data:
                self._cut_after = None
                self.answers_lost += 1
                doomed.set()
            with suppress(OSError):
                server.sendall(data)

    def _answer(self, client, server, doomed):
        for data in self._received(server, client):
            with suppress(OSError):
                _shut(client) if doomed.is_set() else client.sendall(data)

    def _received(self, source, other):
        with suppress(OSError):
            while data := source.recv(65536):
                if source not in self._silent and not self._always_silent:
                    yield data
        if source not in self._silent:
            _shut(other)


def _shut(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
