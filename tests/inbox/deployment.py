"""What stands around a deployed inbox: an HTTPS proxy before its replicas, and a bank behind them. All on loopback."""

import http.client
import json
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class _Server(ThreadingHTTPServer):
    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def body(self):
        return self.rfile.read(int(self.headers.get("content-length", 0)))

    def reply(self, status, body, headers=()):
        self.send_response_only(status)
        for name, value in headers or [("content-length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class HttpsProxy(_Server):
    """Ends TLS, and gives each request to the next replica. It passes on neither scheme nor host."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(_self_signed(folder / "proxy.pem"))
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url, self.ports = f"https://127.0.0.1:{self.server_port}", None

    def balance(self, *replicas):
        self.ports = cycle([each.port for each in replicas])


class _Forwarder(_Handler):
    def do_GET(self):
        port = next(self.server.ports)
        headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
        replica = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        replica.request(self.command, self.path, self.body(), headers)
        response = replica.getresponse()
        self.reply(response.status, response.read(), response.getheaders())
        replica.close()

    do_POST = do_GET


def _self_signed(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + certificate.sign(key, hashes.SHA256()).public_bytes(pem))
    return path


class Bank(_Server):
    """Pays for each POST, even one with a key that it has seen. GET tells what it paid under a key."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Teller)
        self.url, self.payments, self.drops_reply = f"http://127.0.0.1:{self.server_port}/payments/", [], False


class _Teller(_Handler):
    def do_POST(self):
        self.server.payments.append((self.path, json.loads(self.body())["cents"]))
        if not self.server.drops_reply:
            self.do_GET()

    def do_GET(self):
        paid = [at for at, (path, _) in enumerate(self.server.payments, 1) if path == self.path]
        self.reply(200, f"receipt-{paid[0]}".encode()) if paid else self.reply(404, b"")
