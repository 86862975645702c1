"""A webhook receiver and a mail server on loopback, each with its own log."""

import asyncio
import base64
import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from aiosmtpd.smtp import SMTP
from anyio.from_thread import start_blocking_portal
from standardwebhooks import Webhook, WebhookVerificationError

SECRET = "whsec_" + base64.b64encode(b"a key that only the tests use...").decode()
SITE = "https://approvals.example.com"


class Hook(ThreadingHTTPServer):
    """Answers with `statuses` in turn, and then with 200. With a `secret`, it refuses what that did not sign."""

    def __init__(self, secret=SECRET):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.secret, self.statuses, self.calls, self.accepted = secret, [], [], []
        self.url, self.retry_after = f"http://127.0.0.1:{self.server_port}/hook", None
        self.awake = threading.Event()
        self.awake.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.awake.set()
        self.shutdown()
        self.server_close()

    @property
    def types(self):
        return [each["type"] for each in self.accepted]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        hook, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        hook.calls.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        hook.awake.wait()
        try:
            payload = Webhook(hook.secret).verify(body, dict(self.headers)) if hook.secret else json.loads(body)
            status = hook.statuses.pop(0) if hook.statuses else 200
        except WebhookVerificationError:
            status = 401
        if status == 200:
            hook.accepted.append(payload)
        self.send_response(status)
        if hook.retry_after:
            self.send_header("Retry-After", hook.retry_after())
        self.send_header("location", "/elsewhere")
        self.send_header("content-length", "2")
        self.end_headers()
        self.wfile.write(b"ok")

    def log_message(self, *_):
        pass


class Mailbox:
    def __init__(self):
        self.messages, self.recipients, self.refusals, self.url = [], [], 0, None

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            self.refusals -= 1
            return "451 Try again later"
        self.recipients += envelope.rcpt_tos
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@contextmanager
def mail_server():
    mailbox = Mailbox()

    async def listen():
        return await asyncio.get_running_loop().create_server(lambda: SMTP(mailbox, hostname="test"), "127.0.0.1", 0)

    with start_blocking_portal() as portal:
        server = portal.call(listen)
        port = server.sockets[0].getsockname()[1]
        mailbox.url = f"mailto://127.0.0.1:{port}?smtp=127.0.0.1&from=firmloop@example.com&to=finance@example.com"
        yield mailbox
        portal.call(server.close)
