"""Reading the server's settings from the environment."""

import ipaddress
import os
from collections.abc import Collection
from urllib.parse import urlsplit

from firmloop.cases.people import role_names

API, INBOX = "/api", "/inbox"


def setting(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def roles_setting(name: str, given: str | Collection[str] | None) -> list[str] | None:
    """The roles that were given in code, or else those in the variable, parted by commas or spaces."""
    if given is None and (listed := setting(name)):
        given = listed.replace(",", " ").split()
    return None if given is None else role_names(f"A role in {name}", given)


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return (host or "").lower() == "localhost"


def in_development() -> bool:
    """Whether `langgraph dev` runs this."""
    return setting("LANGSMITH_LANGGRAPH_API_VARIANT") == "local_dev"


def development_url() -> str | None:
    """The address of `langgraph dev`, if that is what runs this and only this machine can reach it."""
    url = setting("LANGGRAPH_API_URL")
    return url if in_development() and is_loopback(urlsplit(url or "").hostname) else None
