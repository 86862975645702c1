"""Running cases. Each call that changes one takes it through the plain loop to its next pause."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from uuid import UUID

from firmloop.cases.budgets import Budget
from firmloop.cases.commands import Act, Answer, BulkAct, Start
from firmloop.cases.errors import Conflict, DomainError, InvalidAnswer, NotFound
from firmloop.cases.people import Actor, as_name, checked_actor, checked_case_id, checked_name
from firmloop.cases.suspensions import Suspension
from firmloop.cases.tenants import new_case_id
from firmloop.cases.time import check_duration, from_seconds
from firmloop.cases.values import Limits
from firmloop.cases.views import Case
from firmloop.ledger.ledger import Clock
from firmloop.ledger.references import cases_with
from firmloop.loop.calls import DEFAULT_TIMEOUT, Caller
from firmloop.loop.code_versions import CodeVersions, roll_back
from firmloop.loop.run import Run
from firmloop.loop.services import Services
from firmloop.operations import suspensions
from firmloop.operations.telemetry import Telemetry
from firmloop.policy import confirmations
from firmloop.policy.requests import case_of
from firmloop.runtime import models
from firmloop.runtime.batches import Batch, Outcomes
from firmloop.runtime.domains import adapters_for, add_child_domains
from firmloop.runtime.loop import PlainLoop
from firmloop.runtime.reader import Reader
from firmloop.runtime.sync_async import adriven, driven, threaded
from firmloop.runtime.worker import Worker
from firmloop.tools.adapter import Adapter
from firmloop.tools.domain import Domain

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.runnables import Runnable

    from firmloop.graph.entry import CaseGraph
    from firmloop.integration.identity import Identify


class Runtime(Reader):
    """Safe to share between threads and tasks. It holds the store's credentials, so it believes `by`."""

    def __init__(
        self,
        *domains: Domain | Adapter,
        store: str | Path | None = None,
        model: "BaseChatModel | None" = None,
        chooser: "BaseChatModel | Callable[[Case, list[str]], Any] | None" = None,
        clock: Clock | None = None,
        lease: timedelta = timedelta(seconds=60),
        timeout: timedelta = DEFAULT_TIMEOUT,
        limits: Limits = Limits(),  # noqa: B008
        connections: int = 10,
        telemetry: Telemetry | None = None,
    ) -> None:
        """
        Args:
            store: A `sqlite:///` or `postgresql://` URL. By default `FIRMLOOP_STORE`, else a file under `.firmloop/`.
            model: What tools get as `model`. By default `ChatOpenAI`, if `FIRMLOOP_MODEL` names a model.
            chooser: Picks when several actions are allowed. By default `model`; with neither, the first declared.
            clock: Returns an aware `datetime`. By default the database's clock, which all workers share.
            lease: How long a silent worker keeps a step. Shorter recovers sooner, but displaces workers that stall.
            timeout: The time limit of the chooser, and of each tool that declares none.
            connections: The most that are opened to PostgreSQL.
            telemetry: Where spans and metrics go. By default OpenTelemetry's global providers.
        """
        lease, timeout = from_seconds(lease), from_seconds(timeout)
        check_duration("timeout", timeout)
        check_duration("lease", lease)
        for name, given in (("model", model), ("chooser", chooser)):
            if isinstance(given, str):
                raise DomainError(f"{name}= takes a chat model, such as ChatOpenAI(model={given!r:.80}), not its name.")
        adapters = adapters_for(domains)
        only_children = add_child_domains(adapters, domains)
        super().__init__(store, clock=clock, connections=connections)
        chat = cache(lambda: models.from_environment() if model is None else model)
        choose = chat if chooser is None else lambda: chooser
        telemetry = telemetry or Telemetry()
        self._services = Services(
            ledger=self.ledger,
            adapters=adapters,
            code_versions=CodeVersions(self.ledger, adapters),
            caller=Caller(self.ledger, lease, connections),
            model=chat,
            chooser=choose,
            lease=lease,
            timeout=timeout,
            limits=limits,
            drive=lambda run: self.loop.drive(run),
            listeners=[telemetry.committed],
            observer=telemetry,
            only_children=only_children,
        )
        self.loop: PlainLoop = PlainLoop(self._services)
        """For a `Worker` of your own."""

    @cached_property
    def graph(self) -> "CaseGraph":
        """The same nodes as a LangGraph graph, with a checkpointer in the store's database."""
        from firmloop.graph.invocations import Host
        from firmloop.graph.wiring import build
        from firmloop.ledger.checkpoints import Checkpointer

        checkpointer = Checkpointer(self.ledger, self._services.caller.in_thread)
        return build(Host(self._services), checkpointer)

    def node(
        self,
        domain: str | Domain | Adapter | None = None,
        *,
        task: Callable[[Any], Any],
        case_id: Callable[[Any], Any],
        into: str,
        identify: "Identify | None" = None,
    ) -> "Runnable[Any, dict[str, Any]]":
        """Return a node for a graph of your own, which starts or wakes a case and pauses the graph while that waits.

        Args:
            task: Makes the task from the graph's state.
            case_id: Names the case, from the state. A replay that gives the same id gets the same case.
            into: The field of the state that gets `case_id`, `status`, `reason` and `results` when the case has ended.
            identify: Says who is calling, from LangGraph's `Runtime`. By default the server's user, else the
                context's `actor`.
        """
        from firmloop.integration.identity import caller
        from firmloop.integration.node import DomainNode

        name = (
            domain.plan.name if isinstance(domain, Adapter) else domain.name if isinstance(domain, Domain) else domain
        )
        return DomainNode(self._services, self.loop, name, task, case_id, into, identify or caller).runnable()

    def close(self) -> None:
        """Close the store. If an effect is still running, that happens once its answer is recorded."""
        self._services.caller.close(then=super().close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await asyncio.to_thread(self.close)

    @driven
    def start(self, task: Any, by: Actor, *, case_id: str | None = None, domain: str | Domain | None = None) -> Run:
        """Start a case. The same id, task and actor again returns the same case; anything else is a `Conflict`."""
        start = Start(task, domain.name if isinstance(domain, Domain) else domain)
        case_id = new_case_id(checked_actor(by).tenant) if case_id is None else checked_case_id(case_id, InvalidAnswer)
        # Taken for new without looking: if it is not, the first commit finds out, before anything is done.
        return Run(self._services, case_id, [start], checked_actor(by), new=True)

    @driven
    def approve(self, request_id: str, by: Actor, *, reason: str | None = None) -> Run:
        """Consent to exactly what the Request shows."""
        return self._run(Act("approve", request_id, reason=reason), by)

    @driven
    def reject(self, request_id: str, by: Actor, *, reason: str | None = None) -> Run:
        """Refuse it. The same arguments then need an operator or, after the requester's own no, their next message."""
        return self._run(Act("reject", request_id, reason=reason), by)

    @driven
    def request_changes(self, request_id: str, by: Actor, *, reason: str, result: str | None = None) -> Run:
        """Send the proposal back for repair. `result` says which, if the Request is about several."""
        return self._run(Act("request_changes", request_id, reason=reason, result=result), by)

    @driven
    def answer(self, request_id: str, value: Any, by: Actor) -> Run:
        """Answer an interaction. None skips one that is not required."""
        return self._run(Act("answer", request_id, value), by)

    @driven
    def resolve(self, request_id: str, *, performed: bool, by: Actor, reason: str, value: Any = None) -> Run:
        """Settle an unknown outcome. If it was not performed, it goes through the gate again."""
        if not isinstance(performed, bool):
            raise InvalidAnswer(f"performed= must be True or False, not {performed!r:.80}.")
        return self._run(Act("resolve", request_id, value, reason, performed=performed), by)

    @driven
    def edit(self, case_id: str, result: str, value: Any, by: Actor, *, reason: str | None = None) -> Run:
        """Write a new version by hand. It is validated like any other, and voids the open approval."""
        return self._run(Act("edit", None, value, reason, result), by, case_id)

    @driven
    def revise(self, case_id: str, result: str, by: Actor, *, reason: str, key: str | None = None) -> Run:
        """Ask the model anew, keeping both judgements and the reason."""
        return self._run(Act("revise", reason=reason, result=result, key=key), by, case_id)

    @driven
    def send(self, case_id: str, text: str, by: Actor, *, key: str | None = None, answers: str | None = None) -> Run:
        """Add to the conversation. The requester's message withdraws what they have not had done yet.

        It approves only if `answers` is the id of the sender's own approval, and the whole text is one of the yeses.
        """
        if not isinstance(answers, str | None):
            raise InvalidAnswer(f"answers= takes the id of a Request, not {answers!r:.80}.")
        return self._run(Act("send", text=text, key=key, answers=answers), by, case_id)

    @driven
    def retry(
        self,
        case_id: str,
        by: Actor,
        *,
        budget: Budget | None = None,
        reason: str | None = None,
        key: str | None = None,
    ) -> Run:
        """Reopen a blocked or failed case. `budget` raises its limits."""
        if not isinstance(budget, Budget | None):
            raise InvalidAnswer(f"budget= must be a Budget, not {budget!r:.80}.")
        return self._run(Act("retry", reason=reason, budget=budget, key=key), by, case_id)

    @driven
    def cancel(self, case_id: str, by: Actor, *, reason: str | None = None) -> Run:
        """End a case. An effect that is under way is still settled, and compensations are offered."""
        return self._run(Act("cancel", reason=reason), by, case_id)

    @driven
    def signal(self, case_id: str, name: str, value: Any, by: Actor, *, key: str | int | UUID | None = None) -> Run:
        """Send a case one of its domain's signals. It is kept if it is early, and counts once for each `key`."""
        return self._run(Act("signal", value=value, result=name, key=as_name(key)), by, case_id)

    @driven
    def confirm(
        self,
        key_or_reference: str | int | UUID,
        *,
        performed: bool,
        by: Actor,
        value: Any = None,
        reason: str | None = None,
    ) -> Run:
        """Report how an effect ended. Name it by its idempotency key, or by the reference in its `Pending`."""
        if not isinstance(performed, bool):
            raise InvalidAnswer(f"performed= must be True or False, not {performed!r:.80}.")
        quoted, by = checked_name("A key or reference", as_name(key_or_reference)), checked_actor(by)
        found = cases_with(self.ledger, confirmations.index_key(by.tenant, quoted), sorted(by.roles))
        if not found:
            raise confirmations.unknown_reference(quoted)
        if found[1:]:
            raise Conflict(f"Effects of several cases have the reference {quoted!r:.80}. Quote the effect's key.")
        return self._run(
            Act("confirm", value=value, reason=reason, performed=performed, reference=quoted), by, found[0]
        )

    @driven
    def act(self, act: Act, by: Actor, *, case_id: str | None = None) -> Run:
        """Any of the calls above but `start`, given as data."""
        return self._run(act, by, case_id)

    @driven
    def comment(self, case_id: str, text: str, by: Actor, *, key: str | None = None) -> Run:
        """Leave a note for the case's other people. No tool or model reads it, and it changes nothing."""
        return self._run(Act("comment", text=text, key=key), by, case_id)

    @driven
    def reassign(self, request_id: str, to: Actor | str, by: Actor, *, reason: str | None = None) -> Run:
        """Hand a Request to someone who meets its rule or, as an operator, to anyone who had no hand in the case."""
        return self._run(Act("reassign", request_id, reason=reason, to=to), by)

    @driven
    def retract(self, request_id: str, by: Actor, *, reason: str | None = None) -> Run:
        """Take back one's own approval, while the Request still needs others."""
        return self._run(Act("retract", request_id, reason=reason), by)

    def approve_many(
        self, request_ids: Iterable[str], by: Actor, *, reason: str | None = None, wait: bool = True
    ) -> Outcomes:
        """Approve each Request as `approve` would. Returns, for each id, its case or its refusal.

        Args:
            wait: False only commits the answers, and leaves the effects to a worker.
        """
        return self._batch("approve", request_ids, by, reason, wait).run(self.loop)

    def reject_many(
        self, request_ids: Iterable[str], by: Actor, *, reason: str | None = None, wait: bool = True
    ) -> Outcomes:
        """Reject each Request, in the way of `approve_many`."""
        return self._batch("reject", request_ids, by, reason, wait).run(self.loop)

    async def aapprove_many(
        self, request_ids: Iterable[str], by: Actor, *, reason: str | None = None, wait: bool = True
    ) -> Outcomes:
        return await self._batch("approve", request_ids, by, reason, wait).arun(self.loop)

    async def areject_many(
        self, request_ids: Iterable[str], by: Actor, *, reason: str | None = None, wait: bool = True
    ) -> Outcomes:
        return await self._batch("reject", request_ids, by, reason, wait).arun(self.loop)

    def unsuspend(
        self, by: Actor, *, domain: str | Domain | None = None, tool: str | None = None, wait: bool = True
    ) -> list[Suspension]:
        """Lift the suspension of this domain and tool, and carry its cases on through the gate. Returns it.

        Args:
            wait: False leaves the cases to a worker.
        """
        lifted, held = suspensions.lift(self.ledger, self._loaded(), by, domain, tool)
        for case_id in held if wait else ():
            self.loop.drive(Run(self._services, case_id))
        return lifted

    async def aunsuspend(
        self, by: Actor, *, domain: str | Domain | None = None, tool: str | None = None, wait: bool = True
    ) -> list[Suspension]:
        in_thread = self._services.caller.in_thread
        lifted, held = await in_thread(suspensions.lift, self.ledger, self._loaded(), by, domain, tool)
        for case_id in held if wait else ():
            await self.loop.adrive(Run(self._services, case_id))
        return list(lifted)

    def rollback(self, by: Actor, *, domain: str | Domain | None = None) -> None:
        """Make this Runtime's code the newest of its domain, so that it takes over the cases of later code."""
        name = self._services.adapter(domain.name if isinstance(domain, Domain) else domain).plan.name
        roll_back(self.ledger, name, self._services.code_versions.own(name), checked_actor(by))

    def tick(self, concurrency: int = 4) -> int:
        """Do all that is due now: deadlines, retries, abandoned steps. Returns how many times a case was run."""
        return Worker(self.loop, concurrency).tick()

    async def atick(self, concurrency: int = 4) -> int:
        worker = Worker(self.loop, concurrency, self.loop.on_running_loop())
        try:
            return await asyncio.to_thread(worker.tick)
        finally:
            worker.stop()

    astart = adriven(start)
    aapprove = adriven(approve)
    areject = adriven(reject)
    arequest_changes = adriven(request_changes)
    aanswer = adriven(answer)
    aresolve = adriven(resolve)
    aedit = adriven(edit)
    arevise = adriven(revise)
    asend = adriven(send)
    aretry = adriven(retry)
    acancel = adriven(cancel)
    asignal = adriven(signal)
    aconfirm = adriven(confirm, reads_store=True)
    acomment = adriven(comment)
    areassign = adriven(reassign)
    aretract = adriven(retract)
    aact = adriven(act)
    arollback = threaded(rollback)
    aget = threaded(Reader.get)
    aevents = threaded(Reader.events)
    aartifacts = threaded(Reader.artifacts)
    ainbox = threaded(Reader.inbox)
    acases = threaded(Reader.cases)
    aeffects = threaded(Reader.effects)
    acount_inbox = threaded(Reader.count_inbox)
    acount_cases = threaded(Reader.count_cases)
    acount_effects = threaded(Reader.count_effects)
    asuspend = threaded(Reader.suspend)
    asuspensions = threaded(Reader.suspensions)
    aerase = threaded(Reader.erase)
    aprune = threaded(Reader.prune)
    averify = threaded(Reader.verify)
    areplay = threaded(Reader.replay)
    astats = threaded(Reader.stats)
    aproposals = threaded(Reader.proposals)
    abacktest = threaded(Reader.backtest)
    aexport = threaded(Reader.export)

    def _run(self, act: Act, by: Actor, case_id: str | None = None) -> Run:
        if case_id is None and not (case_id := case_of(act.request.strip()) if isinstance(act.request, str) else ""):
            raise NotFound(f"There is no request {act.request!r:.80}. A request's id is a case's `pending.id`.")
        return Run(self._services, checked_case_id(case_id), [act], checked_actor(by))

    def _batch(self, action: Answer, request_ids: Iterable[str], by: Actor, reason: str | None, wait: bool) -> Batch:
        actor = checked_actor(by)
        return Batch(request_ids, lambda each: self._run(BulkAct(action, each, reason=reason), actor), wait=wait)

    def _loaded(self) -> Mapping[str, Adapter]:
        return self._services.adapters

    def _decoder(self, domain: str) -> Callable[[str, bytes], Any]:
        return self._services.adapters[domain].decode if domain in self._services.adapters else super()._decoder(domain)
