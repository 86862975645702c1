"""The chat model that is used when none is passed."""

import os
from typing import Any

from firmloop.cases.errors import NotPerformed


def from_environment() -> Any:
    """`ChatOpenAI` for `FIRMLOOP_MODEL`, with the usual `OPENAI_*` variables. None if no model is named."""
    # The loop retries, so that each attempt is recorded and charged.
    name = os.environ.get("FIRMLOOP_MODEL", "").strip()
    return named(name, "FIRMLOOP_MODEL", retries=0) if name else None


def named(name: str, setting: str, *, retries: int) -> Any:
    """`ChatOpenAI` for the model that a setting names."""
    from langchain_openai import ChatOpenAI
    from openai import OpenAIError

    try:
        # By default the client would wait forever.
        return ChatOpenAI(model=name, max_retries=retries, timeout=300, stream_usage=True, require_finish_signal=True)
    except OpenAIError:
        raise NotPerformed(f"{setting} is set, but OPENAI_API_KEY is not.", retry=False) from None
