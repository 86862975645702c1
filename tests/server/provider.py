"""An OpenID Connect provider on loopback. It signs in whoever comes, and checks the client's secret and PKCE."""

import json
import threading
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from cryptography.hazmat.primitives.asymmetric import rsa

from firmloop import Actor
from firmloop.cases.hashing import digest

# One person's access token and ID token, as these providers issue them.
TWO_NAMES = {
    "Okta": ({"sub": "ann@example.com", "uid": "00u1Ann", "cid": "inbox"}, {"sub": "00u1Ann"}),
    "Entra": ({"sub": "ForTheApi", "oid": "6f1c", "tid": "t"}, {"sub": "ForTheInbox", "oid": "6f1c", "tid": "t"}),
}


def signed_in_before_accounts(runtime, name):
    """Leave what a server with store format 1 recorded of a provider's user."""
    hashes = [digest([runtime.ledger.store_id, each]) for each in (name.casefold(), name)]
    runtime.ledger.database.query("INSERT INTO firmloop_spellings VALUES (?, ?)", *hashes)
    return Actor(name)


def new_key():
    return rsa.generate_private_key(65537, 2048)


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.key = f"http://127.0.0.1:{self.server_port}", new_key()
        self.up, self.fetched, self.kid, self.discovery = True, [], "one", {}
        # What a sign-in puts in the ID token, the access token (None makes it opaque) and UserInfo.
        self.claims, self.access, self.user_info = {"roles": ["finance"]}, None, {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def rotate(self):
        self.key, self.kid = new_key(), f"after-{self.kid}"

    def token(self, *, key=None, kid=None, algorithm="RS256", **claims):
        """A claim that is given as None is left out."""
        claims = {"iss": self.url, "aud": "firmloop", "sub": "bo", "exp": time.time() + 600, **claims}
        present = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(
            present, None if algorithm == "none" else key or self.key, algorithm, {"kid": kid or self.kid}
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        provider.fetched.append(address.path)
        if not provider.up:
            return self._reply(503, {})
        if address.path == "/authorize":
            asked = provider.asked = dict(parse_qsl(address.query))
            back = f"{asked['redirect_uri']}?{urlencode({'code': 'code', 'state': asked['state']})}"
            return self._reply(302, {}, Location=back)
        if address.path == "/keys":
            key = jwt.algorithms.RSAAlgorithm.to_jwk(provider.key.public_key(), as_dict=True)
            return self._reply(200, {"keys": [{**key, "kid": provider.kid}]})
        if address.path == "/userinfo":
            return self._reply(200, {"sub": provider.claims.get("sub", "bo"), **provider.user_info})
        paths = {"jwks_uri": "keys", "authorization_endpoint": "authorize"}
        paths |= {"token_endpoint": "token", "userinfo_endpoint": "userinfo"}
        urls = {name: f"{provider.url}/{path}" for name, path in paths.items()}
        return self._reply(200, {"issuer": provider.url, **urls, **provider.discovery})

    def do_POST(self):
        provider, form = self.server, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        known = self.headers["Authorization"] == f"Basic {b64encode(b'inbox:hush').decode()}"
        if not known or create_s256_code_challenge(form["code_verifier"]) != provider.asked["code_challenge"]:
            return self._reply(400, {"error": "invalid_grant"})
        claims = {"aud": "inbox", "iat": int(time.time()), "nonce": provider.asked["nonce"], **provider.claims}
        access = "opaque" if provider.access is None else provider.token(**provider.access)
        return self._reply(200, {"access_token": access, "token_type": "Bearer", "id_token": provider.token(**claims)})

    def _reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
