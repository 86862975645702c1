"""Hiding credentials in an exception's text, which requesters and models are shown and the ledger keeps for good.

Every pattern either consumes what it has scanned or looks a bounded way ahead, so the time is linear in the text.
"""

import os
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

MASK = "***"

_AFTER_SCHEME = re.compile(r"(?<=://)[^\s\"<>]++")
_HOST = re.compile(r"(?:\[[^\]]*+\]|[^:/?#@]*+)(?::\d*+)?(?=[/?#'),;]|$)")
_QUERY_VALUE = re.compile(r"([?&#][\w.%\[\]-]{1,100}+=)[^\s&\"'<>]++")
# No group is repeated possessively: before Python 3.11.5 that may keep a part of the repetition that failed.
_ESCAPED = r"""\\++["'](?>(?:[^\\\n]++|\\++(?!["'][,}\]\s]))*)(?:\\++["'])?"""  # JSON within JSON
_QUOTED = _ESCAPED + r"""|b?'(?>(?:[^'\\\n]++|\\.)*)'?|b?"(?>(?:[^"\\\n]++|\\.)*)"?|\{[^}\n]*+\}?"""
_SEPARATOR = r"""(?:\\{0,7}["'])?[ \t]{0,3}[=:][ \t]{0,3}|["'],[ ]?(?=b?["'])"""
_HEADER = re.compile(rf"((?:authorization|cookie)(?:{_SEPARATOR}))(?:{_QUOTED}|[^\n]++)", re.IGNORECASE)
_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?<=[_.-])(?:pass|pw)|pwd|secret|token|credentials?"
    r"|(?:api|app|access|account|private|secret|auth|subscription|functions|signing|master|license)[ _-]?key)"
)
_NAMED_VALUE = re.compile(
    rf"({_SECRET_NAME}(?:{_SEPARATOR})|--{_SECRET_NAME}[ ])(?:{_QUOTED}|[^\s'\"]++)", re.IGNORECASE
)
_ELEMENT = re.compile(rf"(<[\w:.-]{{0,40}}?{_SECRET_NAME}(?:\s[^<>]{{0,200}}+)?>)(?:<!\[CDATA\[)?[^<]++", re.IGNORECASE)
_USER_OPTION = re.compile(
    r"""((?<![\w-])(?:-u|--user|--proxy-user)(?:["'],[ ]?["']|[ =]["']?)[^\s:'"]{0,200}+:)[^\s'"]++"""
)
# HTTP clients quote a header's value that they refuse, without its name.
_HEADER_VALUE = re.compile(rf"(header (?:value|part):? \(?)(?:{_QUOTED})", re.IGNORECASE)
_SCHEME_AND_VALUE = re.compile(r"\b((?:bearer|basic)[ ]{1,3})([\w.~+/=:|-]{6,}+)", re.IGNORECASE)
_KNOWN_SHAPE = re.compile(
    r"""
    -----BEGIN[ A-Z]{0,30}PRIVATE[ ]KEY-----[^-]*+
    | (?<![A-Za-z0-9])(?:
        (?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza|ya29\.|hf_|gsk_|lsv2_|SG\.)
            [\w.+/=-]{16,}+
        | (?:AKIA|ASIA)[A-Z0-9]{16}
        | eyJ[\w.-]{30,}+                                                   # A JSON Web Token
    )
    | (?<=/services/)T[A-Z0-9]{5,20}/[\w/]++                                # The paths of Slack's,
    | (?<=/api/webhooks/)\d{5,25}/[\w-]++                                   # Discord's
    | (?<=/bot)\d{5,20}:[\w-]++                                             # and Telegram's addresses
    """,
    re.VERBOSE,
)
_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|_PWD|CREDENTIAL)S?(?:_|$)", re.IGNORECASE)
_NAMES_A_PLACE = ("_FILE", "_PATH", "_DIR", "_URL", "_ENDPOINT")
_PASSWORD_IN_URL = re.compile(r"://[^\s:/@]*+:([^\s/@]++)@")
_SHORTEST_SECRET = 6  # Hiding a value such as "1" or "true" would only garble the text.


def masked(text: str) -> str:
    """The text with `***` in place of whatever looks like a credential."""
    for secret in sorted(set(_environment_secrets()), key=len, reverse=True):
        text = text.replace(secret, MASK)
    text = _AFTER_SCHEME.sub(_without_user, text)
    text = _KNOWN_SHAPE.sub(MASK, text)
    text = _SCHEME_AND_VALUE.sub(_unless_a_word, text)
    for pattern in (_HEADER, _HEADER_VALUE, _NAMED_VALUE, _ELEMENT, _USER_OPTION, _QUERY_VALUE):
        text = pattern.sub(rf"\1{MASK}", text)
    return text


def _environment_secrets() -> Iterator[str]:
    for name, value in os.environ.copy().items():
        is_secret = _SECRET_VARIABLE.search(name) and not name.upper().endswith(_NAMES_A_PLACE)
        for secret in [value.strip()] if is_secret else map(unquote, _PASSWORD_IN_URL.findall(value)):
            if len(secret) >= _SHORTEST_SECRET:
                yield from (secret, quote(secret, safe="", errors="replace"))


def _without_user(address: re.Match[str]) -> str:
    """Unless the address starts with a plain host, hide up to its last @: a password may hold a / or an @."""
    first, *others = address[0].split("://")
    parts = [
        part if _HOST.match(part) or "@" not in part else f"{MASK}@{part.rpartition('@')[2]}"
        for part in (first, *others)
    ]
    return "://".join(parts)


def _unless_a_word(found: re.Match[str]) -> str:
    """Leaves prose such as "basic economy" alone."""
    word = found[2].rstrip(".:").replace("-", "")
    return found[0] if word.isalpha() and (word.islower() or word.istitle()) and len(word) < 16 else found[1] + MASK
