"""Telling people and programs that a case needs someone: by signed webhooks, and through Apprise."""

from firmloop.server.notifications.channels import Channel
from firmloop.server.notifications.delivery import Notifications
from firmloop.server.notifications.webhooks import Webhook

__all__ = ["Channel", "Notifications", "Webhook"]
