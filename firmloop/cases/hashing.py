"""Canonical JSON, its digests, and the references under which payloads are stored."""

import hashlib
import hmac
from typing import Any, NewType

import orjson

Ref = NewType("Ref", str)
"""Names a payload within one case. It is salted, so it says nothing of a value once the case is erased."""


def canonical(data: Any) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_SORT_KEYS)


def digest(data: Any) -> str:
    return hashlib.sha256(canonical(data)).hexdigest()[:32]


def reference(salt: str, body: bytes) -> Ref:
    # `hmac.digest` gives up the GIL even for a few bytes, which slows every thread.
    return Ref(hmac.new(salt.encode(), body, "sha256").hexdigest()[:32])
