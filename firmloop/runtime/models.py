"""The chat model that is used when none is passed."""

import os
from typing import Any

from firmloop.cases.errors import NotPerformed


def from_environment() -> Any:
    """`ChatOpenAI` for `FIRMLOOP_MODEL`, with the usual `OPENAI_*` variables. None if no model is named."""
    if not (name := os.environ.get("FIRMLOOP_MODEL", "").strip()):
        return None
    from langchain_openai import ChatOpenAI
    from openai import OpenAIError

    try:
        # The loop retries, so that each attempt is recorded and charged. By default the client would wait forever.
        return ChatOpenAI(model=name, max_retries=0, timeout=300, stream_usage=True, require_finish_signal=True)
    except OpenAIError:
        raise NotPerformed("FIRMLOOP_MODEL is set, but OPENAI_API_KEY is not.", retry=False) from None
