"""What a tool asked of chat models: the prompts, the model's name, the tokens, and whether it finished."""

from contextvars import ContextVar

from wrapt import register_post_import_hook

from firmloop.cases.errors import NotPerformed


class Usage:
    """Filled in by `usage_handler.py`, for every LangChain model call made while it is `METER`."""

    def __init__(self) -> None:
        self.prompts: list[list[dict[str, str]]] = []
        self.model: str | None = None
        self.token_counts: list[int] = []
        self.unfinished_answers: list[tuple[object, NotPerformed]] = []
        """Each with its prompt."""
        self.handlers: list[object] = []
        """Made when LangChain first asks. Threads that race may each add one, and only the first is used."""

    @property
    def unfinished(self) -> NotPerformed | None:
        """The error for an answer that was refused, filtered or cut off, unless its prompt was then answered whole."""
        return self.unfinished_answers[-1][1] if self.unfinished_answers else None

    @property
    def tokens(self) -> int:
        return sum(self.token_counts)


METER: ContextVar[Usage | None] = ContextVar("firmloop_usage", default=None)

# LangChain takes a third of a second to import, so this waits until something else imports it. That may be a tool, in
# the middle of its call. No model runs without the module named here.
register_post_import_hook("firmloop.tools.usage_handler:register", "langchain_core.tracers.context")
