"""Receivers from `FIRMLOOP_NOTIFY_<NAME>`, with their options in variables that add a suffix."""

import os
import re
from collections import defaultdict
from typing import Any

from pydantic import TypeAdapter, ValidationError

from firmloop.server.errors import Misconfigured
from firmloop.server.notifications.channels import Channel
from firmloop.server.notifications.receivers import Receiver
from firmloop.server.notifications.webhooks import Webhook
from firmloop.server.settings import setting

_VARIABLE = re.compile(
    r"(FIRMLOOP_NOTIFY(?:_(.+?))??)(?:_(SECRET|EVENTS|ROLES|DOMAINS|TENANTS|DETAILS))?", re.IGNORECASE
)


def configured() -> tuple[list[Receiver], list[str]]:
    """The receivers, and the names of those that are turned off."""
    groups: defaultdict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
    for variable in sorted(os.environ):
        if (match := _VARIABLE.fullmatch(variable)) and (value := setting(variable)):
            groups[match[1].upper(), (match[2] or "default").lower()][(match[3] or "url").lower()] = value
    receivers, off = list[Receiver](), list[str]()
    for (variable, name), options in groups.items():
        if "url" not in options:
            raise Misconfigured(f"{variable}_{next(iter(options)).upper()} is set, but {variable}, its URL, is not.")
        if options["url"].lower() == "off":
            off.append(name)
            continue
        try:
            options["details"] = TypeAdapter(bool).validate_python(options.get("details", False))
            receivers.append((Webhook if "secret" in options else Channel)(name, **options))
        except ValidationError:
            raise Misconfigured(f"{variable}_DETAILS must be true or false.") from None
        except Misconfigured as error:
            raise Misconfigured(f"{variable}: {error}") from None
    return receivers, off
