"""An identity provider's public keys, kept through a rotation and a short outage."""

import logging
import math
import threading
import time
from collections.abc import Callable
from urllib.parse import urlsplit

import httpx
import jwt

from firmloop.server.errors import Misconfigured, Unauthenticated, Unavailable
from firmloop.server.settings import is_loopback
from firmloop.server.tls import ssl_context

_FRESH_SECONDS = 300
_USABLE_SECONDS = 3600
_PAUSE_SECONDS = 5
_TIMEOUT_SECONDS = 5
_log = logging.getLogger("firmloop")


class SigningKeys:
    """PyJWT's own client refuses a new key for 30 seconds after any fetch, and drops its keys in an outage."""

    def __init__(self, discovery_url: str, url: str | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._discovery_url, self._url, self._clock = discovery_url, url, clock
        self._keys: dict[str, jwt.PyJWK] = {}
        self._fetching = threading.Lock()
        self._fetched_at = self._paused_until = -math.inf
        self._attempts = 0

    def get(self, key_id: str) -> jwt.PyJWK:
        """Raises `Unauthenticated` if the provider has no such key, and `Unavailable` if that cannot be told now."""
        attempts, fetched_at, known = self._attempts, self._fetched_at, self._usable().get(key_id)
        if known and self._clock() - fetched_at < _FRESH_SECONDS:
            return known
        # Whoever has a key to go on with does not wait behind a provider that hangs.
        if self._fetching.acquire(blocking=known is None):
            try:
                if attempts == self._attempts and self._clock() >= self._paused_until:
                    self._refresh()
            finally:
                self._fetching.release()
        if key := self._usable().get(key_id):
            return key
        if self._fetched_at > fetched_at:
            raise Unauthenticated("The token is not valid: the provider does not have the key that signed it.")
        raise Unavailable("The identity provider's keys cannot be checked just now. Try again.", _PAUSE_SECONDS)

    def _usable(self) -> dict[str, jwt.PyJWK]:
        return self._keys if self._clock() - self._fetched_at < _USABLE_SECONDS else {}

    def _refresh(self) -> None:
        had_keys = bool(self._usable())
        try:
            url = self._url or _get(self._discovery_url).json()["jwks_uri"]
            check_url(url)
            keys = jwt.PyJWKSet(_get(url).json()["keys"]).keys
            self._keys = {key.key_id: key for key in keys if key.key_id and key.public_key_use in ("sig", None)}
            self._fetched_at = self._clock()
        except (
            httpx.HTTPError,
            jwt.PyJWTError,
            AttributeError,
            KeyError,
            TypeError,
            ValueError,
            Misconfigured,
        ) as error:
            _log.error("The keys at %s cannot be fetched: %.300r", self._url or self._discovery_url, error)
        self._attempts += 1
        if had_keys:  # Anyone can name an unknown key, and must not be able to flood the provider.
            self._paused_until = self._clock() + _PAUSE_SECONDS


def _get(url: str) -> httpx.Response:
    return httpx.get(url, verify=ssl_context(), timeout=_TIMEOUT_SECONDS).raise_for_status()


def check_url(url: str) -> None:
    parts = urlsplit(url)
    if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback(parts.hostname)):
        raise Misconfigured(f"An identity provider's address must start with https://, unlike {url!r:.200}.")
