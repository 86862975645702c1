"""Notifications for people: Slack, email and whatever else Apprise reaches."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from firmloop.server.notifications import wording
from firmloop.server.notifications.notification import Notification
from firmloop.server.notifications.quiet import quietly
from firmloop.server.notifications.receivers import Receiver
from firmloop.server.outbox import Undelivered

if TYPE_CHECKING:
    from apprise import Apprise

_LEVELS = {"request.opened": "info", "request.decided": "info", "case.ended": "info", "case.failed": "failure"}


@dataclass
class Channel(Receiver):
    """Its `url` is one Apprise URL, such as `slack://...` or `mailtos://...`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if re.search(r"[\s,][a-z0-9]+://", self.url, re.IGNORECASE):
            raise self.refusal("it has several URLs. Make each a receiver, so that it is retried alone.")
        if re.search(r"[?&]format=markdown", self.url, re.IGNORECASE):
            raise self.refusal("take format=markdown out of its URL. Markdown's escapes would break the link.")
        self._service()

    def send(self, notification: Notification) -> None:
        service, level = self._service(), _LEVELS.get(notification.type, "warning")
        with quietly():
            # Declared as text, Apprise escapes it for each service's markup.
            sent = service.notify(wording.body(notification), wording.title(notification), level, body_format="text")
        if not sent:
            raise Undelivered("The service refused it, or could not be reached.")

    def _service(self) -> "Apprise":
        """A new one each time, since it keeps state while it sends."""
        from apprise import Apprise, AppriseAsset  # Slow to import, and most servers have no channel.

        # Without the last two, Apprise sends on threads that all receivers share.
        asset = AppriseAsset(
            app_id="Firmloop",
            app_desc="Firmloop",
            image_url_mask="",
            image_url_logo="",
            async_mode=False,
            service_timeout=0,
        )
        service = Apprise(asset=asset)
        with quietly():
            plugin = Apprise.instantiate(self.url, asset=asset)
            if plugin is None or not service.add(plugin):
                raise self.refusal("Apprise cannot use its URL. If it is a webhook of your own, give it a secret.")
        plugin.redirects = False
        return service
