"""An issuer of JWTs on loopback, which publishes its discovery document and keys."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa


def new_key():
    return rsa.generate_private_key(65537, 2048)


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.key = f"http://127.0.0.1:{self.server_port}", new_key()
        self.up, self.fetched = True, []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def token(self, *, key=None, kid="one", algorithm="RS256", **claims):
        """A claim that is given as None is left out."""
        claims = {"iss": self.url, "aud": "firmloop", "sub": "bo", "exp": time.time() + 600, **claims}
        present = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(present, None if algorithm == "none" else key or self.key, algorithm, {"kid": kid})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider = self.server
        provider.fetched.append(self.path)
        key = {**jwt.algorithms.RSAAlgorithm.to_jwk(provider.key.public_key(), as_dict=True), "kid": "one"}
        discovery = {"issuer": provider.url, "jwks_uri": f"{provider.url}/keys"}
        self.send_response(200 if provider.up else 503)
        self.end_headers()
        self.wfile.write(json.dumps({"keys": [key]} if self.path == "/keys" else discovery).encode())

    def log_message(self, *_):
        pass
