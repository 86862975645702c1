"""The certificates that the server trusts in its own requests."""

from functools import cache
from ssl import SSLContext

import httpx


@cache
def ssl_context() -> SSLContext:
    """Reading the certificates takes longer than a request, so it is done once."""
    return httpx.create_ssl_context()
