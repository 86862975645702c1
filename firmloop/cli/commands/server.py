"""Commands that put domains behind HTTP."""

import os
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from firmloop.cases.people import tenant_name
from firmloop.cli import domains
from firmloop.cli.command_group import Commands
from firmloop.cli.scaffold import scaffold
from firmloop.cli.shell import Shell
from firmloop.cli.text import plain
from firmloop.ledger import accounts

commands = Commands("Serving")


@commands.add
def init(shell: Shell, folder: Annotated[Path, typer.Argument(help="Made if it does not exist.")] = Path()) -> None:
    """Write a small project: a domain, its test, tokens for three people, and a langgraph.json."""
    try:
        written = scaffold(folder.expanduser())
    except OSError as error:
        shell.fail(f"{error.filename}: {error.strerror}")
    steps = "pip install -e '.[dev]'", "pytest", "firmloop serve refunds.py --tokens tokens.csv"
    shell.emit(
        {"folder": str(folder), "files": written},
        lambda _: plain(f"Wrote {', '.join(written)} in {folder}.\nThere, try:\n  " + "\n  ".join(steps)),
    )


@commands.add
def serve(
    shell: Shell,
    served: Annotated[list[str] | None, typer.Argument(metavar="DOMAIN", help="The same as --domain.")] = None,
    host: Annotated[str, typer.Option(help="Beyond loopback, this needs tokens or OIDC.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    tokens: Annotated[
        Path | None, typer.Option(help="A CSV file of name,token,roles[,tenant]. By default FIRMLOOP_TOKENS_FILE.")
    ] = None,
    starters: Annotated[
        list[str] | None,
        typer.Option(help='A role that may start cases, or "anyone". By default FIRMLOOP_STARTERS, else operators.'),
    ] = None,
) -> None:
    """Serve the inbox and the REST API, and run timers.

    With no way to sign in configured, it prints a link that signs in as --as, with each --role or else with all.
    """
    try:
        import uvicorn

        from firmloop.server import Authenticator, Server
    except ModuleNotFoundError:
        shell.fail("The server's packages are not installed. Run: pip install 'firmloop[server]'")
    from starlette.responses import RedirectResponse

    from firmloop.server.settings import INBOX, is_loopback

    sys.path.insert(0, os.getcwd())  # For FIRMLOOP_AUTHENTICATE.
    authenticator, host = Authenticator.from_environment(tokens_file=tokens), host.strip().strip("[]")
    if not authenticator.configured and not is_loopback(host):
        shell.fail(f"To listen on {host!r}, set up a way to sign in: --tokens FILE, or FIRMLOOP_OIDC_ISSUER.")
    listener = _listen(shell, host, port)
    runtime = shell.runtime(*domains.to_keep_moving([*(served or ()), *(shell.domain_specs or ())]))
    server = Server(
        runtime, authenticator, starters=starters and [each for given in starters for each in given.split(",")]
    )
    server.app.add_route("/", lambda request: RedirectResponse(f"{INBOX}/"))
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    link = None if authenticator.configured else server.sign_in_link(url, shell.actor)
    shell.emit(
        {"url": url, "sign_in": link},
        lambda _: plain(f"Serving on {url}\n" + (f"Sign in: {link}" if link else f"Inbox: {url}{INBOX}/")),
    )
    shell.note(f"Running {', '.join(runtime._services.adapters)} in {runtime.ledger.database.name}.")
    shell.print_calls()
    # No access log: a sign-in link carries its token in the address.
    uvicorn.Server(uvicorn.Config(server.app, log_level="warning", timeout_graceful_shutdown=30)).run([listener])


@commands.add
def sign_out(shell: Shell, name: Annotated[str, typer.Argument(help="As cases show it.")]) -> None:
    """End one person's sessions in the inbox, and void the provider's tokens that they hold, on every server."""
    ended = accounts.sign_out(shell.reader().ledger, name, tenant_name(shell.tenant))
    shell.emit({"sessions": ended}, lambda _: plain(f"Signed out {name.strip()}. Sessions ended: {ended}."))
    shell.note("To keep them out, also disable them at the provider, or delete their static token.")


@commands.add
def release_name(
    shell: Shell,
    name: Annotated[str | None, typer.Argument(help="As cases show it.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every name, as when you move to another provider.")] = False,
) -> None:
    """Let whoever next signs in with a name have it, along with its cases and approvals."""
    if (name is not None) == every:
        shell.fail("Give either a name or --all.")
    ledger = shell.reader().ledger
    tenant = tenant_name(shell.tenant)
    if every and tenant:
        shell.fail("--all releases the names of every tenant. Leave out --tenant, or give a name.")
    names = accounts.release_all(ledger) if name is None else accounts.release(ledger, name, tenant)
    shell.emit({"released": names}, lambda _: plain(f"Released {'every name' if every else ', '.join(names)}."))


def _listen(shell: Shell, host: str, port: int) -> socket.socket:
    """Before the address is printed, so that it is right and answers at once."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        shell.fail(f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port.")
    # Asyncio turns Nagle's algorithm off only for sockets that it made; with it, each reply would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return shell.resources.enter_context(listener)
