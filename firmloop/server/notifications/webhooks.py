"""Notifications for programs, signed as Standard Webhooks."""

import base64
from dataclasses import dataclass, field
from datetime import UTC, datetime

import httpx
import standardwebhooks

from firmloop.cases.hashing import canonical
from firmloop.cases.views import to_json
from firmloop.server.notifications.notification import Notification
from firmloop.server.notifications.quiet import quietly
from firmloop.server.notifications.receivers import Receiver
from firmloop.server.outbox import Undelivered
from firmloop.server.settings import is_loopback
from firmloop.server.tls import ssl_context
from firmloop.tools.errors import wait_asked_by

_FEWEST_SECRET_BYTES = 24
_TIMEOUT_SECONDS = 15


@dataclass
class Webhook(Receiver):
    secret: str = field(repr=False)
    """`whsec_` and base64. While you rotate it, give the old and the new with a space between, and both sign."""

    def __post_init__(self) -> None:
        super().__post_init__()
        address = web_address(self.url)
        if address is None or not (address.scheme == "https" or is_loopback(address.host)):
            raise self.refusal("its URL must be a whole https:// address, or http:// on loopback.")
        self._local = is_loopback(address.host)
        keys = [_key(each) for each in self.secret.replace(",", " ").split()]
        if min(map(len, keys), default=0) < _FEWEST_SECRET_BYTES:
            raise self.refusal(
                f"its secret must be whsec_ and at least {_FEWEST_SECRET_BYTES} bytes in base64. "
                'Make one with: echo "whsec_$(openssl rand -base64 32)"'
            )
        self._signers = [standardwebhooks.Webhook(key) for key in keys]

    def send(self, notification: Notification) -> None:
        body, now = canonical(to_json(notification)), datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "user-agent": "Firmloop",
            "webhook-id": notification.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(signer.sign(notification.id, now, body) for signer in self._signers),
        }
        # Streamed, so that an answer's body is never read, however long it is.
        with (
            httpx.Client(verify=ssl_context(), timeout=_TIMEOUT_SECONDS, trust_env=not self._local) as client,
            quietly(),
            client.stream("POST", self.url, content=body, headers=headers, follow_redirects=False) as answer,
        ):
            if not answer.is_success:
                advice = " Redirects are not followed." if answer.is_redirect else ""
                raise Undelivered(
                    f"It answered {answer.status_code}.{advice}",
                    retry=answer.status_code != httpx.codes.GONE,
                    retry_after=wait_asked_by(answer.headers, now),
                )


def web_address(url: str) -> httpx.URL | None:
    try:
        address = httpx.URL(url)
        whole = address.scheme in ("http", "https") and address.host and 0 <= (address.port or 0) <= 65535
    except (httpx.InvalidURL, UnicodeError):
        return None
    return address if whole and url.split() == [url] else None


def _key(secret: str) -> bytes:
    """Empty unless it is all base64. The library would skip what is not, and sign with the rest."""
    digits = secret.removeprefix("whsec_").rstrip("=")
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        return b""
