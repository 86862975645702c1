"""The texts that count as a yes, on a channel that has no buttons."""

import unicodedata
from collections.abc import Collection

from firmloop.cases.errors import DomainError

YESES = ("yes", "y", "yes please", "yes, please", "confirm", "confirmed", "i confirm", "go ahead", "ok", "okay")


def as_typed(text: str) -> str:
    """Return a text without what does not change a yes: its case, spacing, and full stops or ! at its end."""
    words = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return words if words.endswith("..") else words.rstrip(" .!。")  # "Yes..." hesitates.


def checked_yeses(given: object) -> frozenset[str]:
    texts = [given] if isinstance(given, str) else given
    if not isinstance(texts, Collection) or not all(isinstance(text, str) and as_typed(text) for text in texts):
        raise DomainError(f"yeses= must be a list of texts, such as ['yes', 'ja'], not {given!r:.80}.")
    return frozenset(map(as_typed, texts))
