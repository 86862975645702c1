"""A real server on loopback, and people who use it in Chromium."""

import os
import shutil
import socket
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import uvicorn
from playwright.sync_api import sync_playwright

from firmloop import Actor
from firmloop.server import Authenticator, Server, Tokens
from tests.support.postgres import NotInstalled
from tests.support.refunds import ANN, BO, CY, OPS

EVE = Actor("eve")
DBA = Actor("dee", roles={"dba"})
KEEPER = Actor("kim", roles={"warehouse", "finance"})
AUDITOR = Actor("audrey", roles={"auditor"})
ACME = Actor("ada", roles={"finance", "operator"}, tenant="acme")
SUPERVISOR = Actor("sue", roles={"supervisor"})
PHONE = {"viewport": {"width": 375, "height": 720}, "is_mobile": True, "has_touch": True}


def token_of(actor):
    return f"the-token-of-{actor.name}".ljust(20, "x")


@contextmanager
def chromium():
    # The shell opens a page with a fraction of the work, as it draws no window of its own.
    names = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        raise NotInstalled("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


class Site:
    """It runs no timers, so a test's clock decides when things happen."""

    def __init__(self, browser):
        self.browser, self.pages, self.complaints, self.server = browser, [], [], None
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.origin = f"http://127.0.0.1:{self._listener.getsockname()[1]}"

        async def app(scope, receive, send):
            await self.server.app(scope, receive, send)

        self._uvicorn = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="warning"))
        self._thread = threading.Thread(target=self._uvicorn.run, args=[[self._listener]], daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.leave()
        self._uvicorn.should_exit = True
        self._thread.join()

    def leave(self):
        while self.pages:
            self.pages.pop().context.close()

    def serve(self, runtime, authenticator=None):
        tokens = Tokens(
            {token_of(actor): actor for actor in (ANN, BO, CY, OPS, EVE, DBA, KEEPER, AUDITOR, ACME, SUPERVISOR)}
        )
        self.server = Server(runtime, authenticator or Authenticator(tokens))
        return runtime

    def url(self, path="/", **query):
        return f"{self.origin}/inbox{path}?{urlencode(query)}".removesuffix("?")

    def stranger(self, **options):
        page = self.browser.new_context(**{"viewport": {"width": 1200, "height": 800}, **options}).new_page()
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("console", lambda said: "Content Security" in said.text and self.complaints.append(said.text))
        page.on("response", lambda got: got.status == 500 and self.complaints.append(f"500 at {got.url}"))
        page.on("request", lambda to: "//127.0.0.1:" in to.url or self.complaints.append(f"fetched {to.url}"))
        page.set_default_timeout(15_000)
        self.pages.append(page)
        return page

    def open(self, actor, path="/", browser=None, **query):
        """A page that is signed in already."""
        page = self.stranger(**(browser or {}))
        page.request.get(self.url("/sign-in"))
        form = {"csrf": page.context.cookies()[0]["value"], "token": token_of(actor)}
        page.request.post(self.url("/sign-in"), form=form, max_redirects=0)
        page.clock.install()
        page.goto(self.url(path, **query))
        return page


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).click()


def wait_for_poll(page):
    with page.expect_response(lambda response: response.request.resource_type == "fetch"):
        page.clock.run_for(5000)


def look(page, name):
    """Checks that the page fits its screen. With FIRMLOOP_TEST_SCREENSHOTS set to a folder, saves it there."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    if folder := os.environ.get("FIRMLOOP_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
