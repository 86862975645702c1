"""Domains behind HTTP: the LangGraph server API, a REST API and the inbox, with one authenticator for all three."""

try:
    from firmloop.server.authentication import Authenticator
    from firmloop.server.errors import Misconfigured, Unauthenticated
    from firmloop.server.oidc import Oidc
    from firmloop.server.server import Server, expose
    from firmloop.server.tokens import TokenFile, Tokens
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"The server needs {error.name}, which is not installed. Run: pip install 'firmloop[server]'", name=error.name
    ) from None

__all__ = ["Authenticator", "Misconfigured", "Oidc", "Server", "TokenFile", "Tokens", "Unauthenticated", "expose"]
