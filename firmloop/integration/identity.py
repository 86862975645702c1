"""Who is calling a user's graph, and on whose behalf it works. The model has no say in any of it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from langgraph.runtime import Runtime

from firmloop.cases.errors import DomainError, NotAuthorized, NotFound
from firmloop.cases.people import Actor
from firmloop.graph.users import actor_from_context, actor_of, is_studio
from firmloop.integration.runs import CaseOwner, current_run
from firmloop.integration.speakers import Speakers
from firmloop.ledger.agents import speaker_names
from firmloop.ledger.ledger import Ledger

_FIRST_STEP = 1
"""A thread's first node has this number, or a lower one."""

Identify = Callable[[Runtime[Any]], Actor]


def caller(runtime: Runtime[Any]) -> Actor:
    """Return the server's user or, outside a server, the context's `actor`."""
    if runtime.server_info is not None:  # There, context is whatever the client chose to send.
        return _signed_in(runtime.server_info.user)
    if (actor := actor_from_context(runtime.context)) is None:
        raise NotAuthorized("Nobody is named as acting. Pass context={'actor': Actor(...)} to the agent.")
    return actor


def check_tenant(identify: Identify, runtime: Runtime[Any], tenant: str | None) -> None:
    """Refuse a caller of another tenant than the one that their thread has worked for."""
    with suppress(NotAuthorized):  # A run that only resumes need not name anyone.
        if identify(runtime).tenant != tenant:
            raise NotFound(f"There is no thread {thread_id(runtime)!r}.")


def _signed_in(user: Any) -> Actor:
    if actor := actor_of(user):
        return actor
    # On a development server, anyone who sends one header is taken for Studio.
    if is_studio(user) or not getattr(user, "identity", None) or not getattr(user, "is_authenticated", True):
        raise NotAuthorized("Nobody is signed in. Give the server authentication, or the middleware identify=.")
    return Actor(user.identity, getattr(user, "permissions", None) or (), tenant=getattr(user, "tenant", None))


def thread_id(runtime: Runtime[Any] | None) -> str:
    info = runtime and runtime.execution_info
    if not info or not info.thread_id:
        raise DomainError(
            "A graph that pauses for people needs a checkpointer, and config={'configurable': {'thread_id': ...}}."
        )
    return str(info.thread_id)


def speakers_of_run(owner: CaseOwner, runtime: Runtime[Any], *, sees_each_turn: bool = False) -> Speakers:
    """Return on whose behalf the current run works, where the graph's state does not say."""
    run, server, identify = current_run(), runtime.server_info, owner.identify
    is_private = bool(server and actor_of(server.user))  # Firmloop's `auth` keeps a thread to one person.
    inputs = run.inputs if identify is caller and server is None else None
    if run.speakers is not None:
        found = run.speakers
    elif run.has_input or is_private:
        found = Speakers.of(identify(runtime))
    elif inputs and inputs.speaker:
        found = Speakers.of(inputs.speaker)
    else:
        found = Speakers.of(identify(runtime), is_known=False)
    if not (sees_each_turn or is_private or owner in run.told) and (run.first_step or 0) > _FIRST_STEP:
        found = replace(found, is_known=False)  # Anyone may have spoken in the steps before this run.
    return found.joined_by(inputs.names if inputs else ())


def with_all_speakers(speakers: Speakers, owner: CaseOwner, ledger: Ledger, runtime: Runtime[Any]) -> Speakers:
    """Add everyone else who has spoken in the thread by now, for a case that is about to start."""
    run, names = current_run(), speaker_names(ledger, speakers.tenant, thread_id(runtime))
    if owner not in run.told and run.caller_speaks():
        with suppress(NotAuthorized):
            names.append(owner.identify(runtime).name)
    return speakers.joined_by(names)
