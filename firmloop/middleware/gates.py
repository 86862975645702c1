"""The terms on which a tool may run, and the call that they are applied to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import timedelta
from typing import Any

from firmloop.cases.budgets import Amount, Retry
from firmloop.cases.errors import DomainError
from firmloop.cases.request_types import Approval
from firmloop.integration.speakers import Speakers

Rule = Callable[..., Any]
SOURCES = ("context", "state", "config")
STORE = "store"


@dataclass(frozen=True)
class Gate:
    """Each function takes, by name, any of the tool's arguments, any lookup, `arguments`, `call`, `requester`,
    `case_id` and `now`."""

    approval: Approval | Callable[..., Approval]
    _: KW_ONLY
    validate: Rule | Sequence[Rule] = ()
    """Each returns a list of `Problem`. The model is told of them, and nobody is asked."""
    lookups: Mapping[str, Any] = field(default_factory=dict)
    """Read before people are asked, and again before the tool runs. A change voids the approval."""
    reads: Sequence[str] | None = None
    """What the tool reads from its run, such as `context.user_id`, `state.cart` or `config.tenant`. The values are
    frozen in the snapshot. Required for a tool that takes `ToolRuntime`, the whole state or `RunnableConfig`."""
    preview: Rule | None = None
    cost: Amount | Rule | None = None
    reconcile: Rule | None = None
    """Takes the tool's arguments. Returns what the model should be told if the call happened, else `NotPerformed`."""
    settle: timedelta | None = None
    idempotent: bool | timedelta = False
    """The same arguments again do no harm, so a doubt is settled by sending them again."""
    retry: Retry = Retry(backoff=timedelta(0))  # noqa: RUF009
    """For lookups, validators and `NotPerformed`. With a backoff, the agent pauses between attempts."""
    timeout: timedelta | None = None
    refusals: type[Exception] | Sequence[type[Exception]] = ()
    """The exceptions that mean "refused, and nothing changed". Any other leaves the outcome unknown."""

    def __post_init__(self) -> None:
        if not isinstance(self.approval, Approval) and not callable(self.approval):
            raise DomainError(f"A tool is gated by an Approval, a function or a Gate, not {self.approval!r:.80}.")
        if isinstance(self.reads, str):
            object.__setattr__(self, "reads", [self.reads])
        for path in self.reads or ():
            source, _, name = str(path).partition(".")
            if path != STORE and (source not in SOURCES or not name):
                raise DomainError(f"reads= takes context.NAME, state.NAME, config.NAME or store, not {path!r:.80}.")

    @property
    def validators(self) -> Sequence[Rule]:
        return self.validate if isinstance(self.validate, Sequence) else [self.validate]


@dataclass(frozen=True, slots=True)
class Turn:
    """All that an agent does after one input, in however many runs."""

    id: str
    speakers: Speakers
    values: dict[str, Any] = field(default_factory=dict)
    """What the gates read from the requester's context and config, by path."""
    fields: list[str] = field(default_factory=list)
    """The paths of all that the requester's context and config held."""
    withdrawn: list[str] = field(default_factory=list)
    """The cases that this input withdrew."""


@dataclass(frozen=True, slots=True)
class Call:
    """A tool call as it first reached the gate. It is the task of its case."""

    thread: str
    scope: str
    """Which subgraph the agent is, within the thread."""
    id: str
    tool: str
    arguments: dict[str, Any]
    """As the model wrote them."""
    runtime: dict[str, dict[str, Any]]
    """The values of `Gate.reads`, by source and name."""
    doubts: dict[str, list[dict[str, Any]]]
    """Earlier calls of this tool in the thread whose outcome was unknown: by case, as written and as shown."""
    turn: Turn | None = None
    """None in a case of store format 1, which has none of the fields below."""
    key_order: str = "{}"
    """The objects in `arguments` as JSON text, since stored keys are sorted."""
    unrecorded: list[str] = field(default_factory=list)
    """The paths of what the requester's run held beside `runtime`."""
    position: str | None = None
    """Its place in the conversation, by which a replay is known although the model's ids are new."""
    follows: list[str] = field(default_factory=list)
    """The cases of equal calls before it in the same message."""
    within: str | None = None
    """The outermost tool call that it was made in, such as one that started a subagent."""
    task: str = ""
    """The task of the outermost graph that it was made in."""
    checkpoint: str = ""
    """That graph's checkpoint at the time."""
    follows_other_card: bool = False
    """Its run was resumed in the chat format, so a second click on that card could be taken for its approval."""
    step: str = ""
    """The namespace of the task whose code made it, if it is in no message of the model's."""
    replaces: list[str] = field(default_factory=list)
    """The cases that an earlier run of that task opened for this tool, and that this run of it had not come to."""
    message_ids: list[str] = field(default_factory=list)
    """In a subgraph, the turn's messages up to the one that made this call. A new input discards the subgraph's own."""
