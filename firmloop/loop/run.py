"""One pass of one case through the Loop: its folded state, and the events that it has yet to commit."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from firmloop.cases.commands import Command
from firmloop.cases.errors import FirmloopError, StoreError
from firmloop.cases.events import CaseEvent, Kind, StoredEvent
from firmloop.cases.events.base import AnyCommand, AnyEvent
from firmloop.cases.events.children import TurnTaken
from firmloop.cases.events.effects import EffectClaimed, EffectResent
from firmloop.cases.events.stored import KEYED, link
from firmloop.cases.fold import apply_new
from firmloop.cases.hashing import Ref
from firmloop.cases.people import Actor
from firmloop.cases.projections import case_view, request_view, shown_refs
from firmloop.cases.queues import NO_PLACES, places_of
from firmloop.cases.refusals import is_refusal
from firmloop.cases.sessions import CaseState
from firmloop.cases.state.calls import Draw
from firmloop.cases.state.children import Parent
from firmloop.cases.state.results import Basis
from firmloop.cases.suspensions import Send
from firmloop.cases.tenants import scoped_id
from firmloop.cases.time import Instant
from firmloop.cases.views import Case, Request
from firmloop.ledger import children, terms
from firmloop.ledger.commits import Commit
from firmloop.ledger.ledger import CallRefused, SequenceConflict, Suspended
from firmloop.ledger.payloads import Payloads
from firmloop.loop.calls import Reply
from firmloop.loop.services import Services
from firmloop.policy import budgets, confirmations, schedule
from firmloop.policy.context import Interruption, Memo
from firmloop.policy.decisions import Decision
from firmloop.policy.plan import Plan
from firmloop.tools.adapter import Adapter

Recorder = Callable[["Run"], None]
_MOST_CONFLICTS = 20


class Reloaded(Interruption):
    """Someone else committed first. The run has caught up, and must decide again."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call as it was assembled."""

    tool: str
    inputs: Basis
    arguments: Mapping[str, Any]
    after: int
    """The `seq` of the last event before it."""


class Run:
    """One call's work on a case. It is never in a checkpoint, so an answer counts only in the run that carried it."""

    adapter: Adapter

    def __init__(
        self,
        services: Services,
        case_id: str,
        commands: Sequence[Command] = (),
        actor: Actor | None = None,
        *,
        late: Recorder | None = None,
        new: bool = False,
        picked_up: bool = False,
    ) -> None:
        """
        Args:
            late: Records a tool's answer that its own run could not.
            new: Take the case for new without looking. If it is not, the first commit finds out.
            picked_up: A worker took the case because its timer was due.
        """
        case_id = scoped_id(case_id, actor.tenant if actor else None)
        self.services, self.case_id, self.commands, self.actor = services, case_id, commands, actor
        self.late, self.picked_up, self.limits = late, picked_up, services.limits
        self.refusal: FirmloopError | None = None
        self.call_id: str | None = None
        """Set where the same call may be delivered again. Its commands then count once."""
        self.is_async = self.has_committed = False
        self.met_suspension = False
        """A commit of this run was refused for a suspension."""
        self.case, self.now, self.memo = CaseState(case_id), 0, Memo()
        self.leased_until = self.renewed_until = self.running_until = 0
        """`renewed_until` is from heartbeats. `leased_until` also counts an effect that runs past its time limit."""
        self.last_call: ToolCall | None = None
        self.recent: deque[CaseEvent] = deque(maxlen=32)
        """The last events that this run recorded."""
        self.reads: list[tuple[object, Reply]] = []
        """What lookups and validators have answered since the last commit."""
        self.reusable_reads: list[tuple[object, Reply]] = []
        self._payloads = Payloads(services.ledger, case_id, services.new_salt())
        self.places = NO_PLACES
        """Its places among other cases, as the ledger has them."""
        self.lineage: tuple[Instant, list[tuple[Parent, CaseState]]] | None = None
        """When this run last read the case's ancestors, and what it found."""
        self.left_to_worker = False
        """This run calls no tool, so its commit makes the case due at once if there is work to do."""
        self._new = new
        self._conflicts: Counter[int] = Counter()
        """How often a commit after each `seq` has lost."""
        self._held: list[Recorder] = []
        self._on_store_error: Callable[[], None] | None = None
        self._reset()

    def _reset(self) -> None:
        self._staged: list[CaseEvent] = []
        self._staged_rows: list[StoredEvent] = []
        self._draws: list[Draw] = []
        self._terms: list[terms.TermRow] = []
        self.labelled_from: object = None
        """The Results from which this run last worked out the title and labels."""
        self._history: dict[frozenset[type[CaseEvent]], list[Any]] = {}
        self.recent.clear()
        self.begin(None)

    def load(self) -> None:
        """Read the case from the ledger, dropping what is staged."""
        self._reset()
        stored = None if self._new else self.services.ledger.load_for(self.case_id, self.actor, with_payloads=True)
        self._new = False
        self.case = stored.case if stored else CaseState(self.case_id)
        if stored is not None:
            if stored.case.head.startswith(KEYED) and self.services.ledger.audit_key is None:
                raise StoreError("This case's audit chain is keyed. Set FIRMLOOP_AUDIT_KEY to add to it.")
            self.renewed_until, self.running_until = stored.leased_until, stored.running_until
            self.leased_until = max(self.renewed_until, self.running_until)
            self._payloads = Payloads(
                self.services.ledger, self.case_id, stored.salt, shown_refs(stored.case), stored.payloads
            )
        self._payloads.knows_all = stored is None
        self.places = places_of(self.case, self.read)
        self.read_clock()

    def time_limit(self, tool: str) -> timedelta:
        step = self.plan.steps.get(tool)
        return (step and step.timeout) or self.services.timeout

    def send(self, tool: str) -> Send:
        """Describe a send of this effect by all that a suspension could name."""
        workflow = self.case.workflow
        # An agent's domain is named `agent.tool`, and a suspension may name the agent.
        agent = [] if getattr(self.adapter, "takes_tasks", True) else [workflow.domain.removesuffix(f".{tool}")]
        operators, ancestors = (
            [workflow.operators, self.plan.operators],
            workflow.parent.domains if workflow.parent else (),
        )
        return Send(workflow.tenant, tool, [workflow.domain, *agent], operators, ancestors)

    def view(self) -> Case:
        return case_view(self.case, self.read, self.adapter.decode, partial(children.count, self.services.ledger))

    def pending(self) -> Request:
        assert self.case.workflow.request is not None
        return request_view(self.case, self.case.workflow.request, self.read)

    # What the Policy may know

    @property
    def plan(self) -> Plan:
        return self.adapter.plan

    @property
    def store_id(self) -> str:
        return self.services.ledger.store_id

    @property
    def committed_seq(self) -> int:
        return self.case.seq - len(self._staged)

    def read_clock(self) -> None:
        self.now = self.services.ledger.now()

    def read(self, ref: Ref) -> bytes:
        return self._payloads.read(ref)

    def put_payload(self, body: bytes) -> Ref:
        return self._payloads.put_payload(body)

    def events(self, *classes: type[AnyEvent], since: int = 0) -> list[AnyEvent]:
        found = None if since else self._history.get(frozenset(classes))
        if found is None:
            rows = self.services.ledger.events(self.case_id, [each.kind for each in classes], since)
            rows = [row for row in rows if row.seq <= self.committed_seq]
            self._payloads.fetch(ref for row in rows for ref in row.content.values())
            found = [row.typed() for row in rows]
            found += [event for event in self._staged if type(event) in classes and event.seq >= since]
            if not since:
                self._history[frozenset(classes)] = found
        return found

    def events_with_key(self, cls: type[AnyCommand], key: Ref) -> list[AnyCommand]:
        rows = self.services.ledger.events_with_key(self.case_id, cls.kind, key)
        found = [*(row.typed() for row in rows if row.seq <= self.committed_seq), *self._staged]
        return [event for event in found if isinstance(event, cls) and event.key == key]

    def count_by_actor(self, *classes: type[CaseEvent]) -> Counter[str | None]:
        stored = self.services.ledger.count_by_actor(self.case_id, [each.kind for each in classes], self.committed_seq)
        return Counter(stored) + Counter(event.actor for event in self._staged if type(event) in classes)

    # Recording

    def begin(self, decision: Decision | None) -> None:
        """Start a Decision: the next event records it and gives it its id."""
        self._decided, self._decision_id = decision.decided if decision else None, 0

    def record(self, events: Iterable[CaseEvent]) -> None:
        """Stage events, and fold them into the case."""
        case = self.case
        for new in events:
            seq, content = case.seq + 1, new.stored_content()
            decision = new.decision or self._decision_id or seq
            event = new.placed(seq, self.now, decision, self._decided, budgets.content_size(self, content))
            row = StoredEvent(seq, event.kind, self.now, event.actor, decision, event.stored_data(), content)
            self._decision_id, self._decided, draws = decision, None, budgets.counter_changes(case, event)
            self._terms += terms.effect_rows(case, event)
            apply_new(case, event)
            case.head = row.hash = link(case.id, case.head, row, self.services.ledger.audit_key)
            self._draws += draws
            self._staged.append(event)
            self._staged_rows.append(row)
            self.recent.append(event)
            for classes, found in self._history.items():
                if type(event) in classes:
                    found.append(event)

    def hold(self, recorder: Recorder, *, on_store_error: Callable[[], None] | None = None) -> None:
        """Record what must not be lost: if the commit loses a race, it is recorded again on the newer case.

        Pure rules may run before it is committed. No tool may.

        Args:
            on_store_error: Told if the store fails before it is committed.
        """
        self._held.append(recorder)
        self._on_store_error = on_store_error
        recorder(self)

    def commit_held(self) -> None:
        """Commit if something must be on record before a tool runs: what was held, or a child's turn."""
        if self._held or any(isinstance(event, TurnTaken) for event in self._staged):
            self.commit()

    def commit(self) -> None:
        """Write what is staged. Raises `Reloaded` if someone else came first; what was held is committed even then."""
        reloaded = False
        try:
            while self._staged:
                try:
                    self.write()
                except SequenceConflict:
                    reloaded = True
                    self.rewind()
                except CallRefused:
                    self.rewind()
                    raise
        except StoreError:
            self.report_store_error()
            raise
        self._held, self._on_store_error = [], None
        if reloaded:
            raise Reloaded

    def report_store_error(self) -> None:
        report, self._on_store_error = self._on_store_error, None
        if report is not None:
            report()

    def write(self, transaction: Any = None) -> list[CaseEvent]:
        """Write the staged events once, and return them. Whoever gives a `transaction` announces them after it."""
        case, events, payloads = self.case, self._staged, self._payloads.unstored(self._staged_rows)
        is_due = self.left_to_worker and case.workflow.is_running_without_lease
        timers = self.now if is_due else schedule.timer_to_store(case, self.services.lease), schedule.overdue_from(case)
        sent = next((event.tool for event in events if isinstance(event, EffectClaimed | EffectResent)), None)
        references = confirmations.index_entries(case.workflow.tenant, events, self.read)
        places = places_of(case, self.read)
        commit = Commit(
            case,
            self._payloads.salt,
            self._staged_rows,
            payloads,
            *timers,
            self._draws,
            self._term_rows(),
            references,
            places=(self.places, places),
            send=self.send(sent) if sent else None,
            payloads_are_new=self._payloads.knows_all,
        )
        try:
            self.services.ledger.commit(commit, transaction)
        except Suspended:
            self.met_suspension = True
            raise
        except SequenceConflict as conflict:
            # After a lost race the case has moved on. If it never does, the database refuses the write for good.
            self._conflicts[self.committed_seq] += 1
            races_others = bool(places.holds - self.places.holds)  # That can be lost many times, in a busy queue.
            if self._conflicts[self.committed_seq] >= _MOST_CONFLICTS * (100 if races_others else 1):
                raise StoreError(f"The store refuses this case's events: {conflict.__context__}") from None
            raise
        self._payloads.mark_stored(payloads)
        self.places = places
        self._staged, self._staged_rows, self._draws, self.has_committed = [], [], [], True
        self.reads, self.reusable_reads, self._terms = [], [], []
        if transaction is None:
            self.announce(events)
        return events

    def _term_rows(self) -> list[terms.TermRow]:
        labelled = self.case.workflow.labelled
        is_new = labelled is not None and labelled[0] > self.committed_seq
        return [*self._terms, *(terms.label_rows(self.case, self.read(labelled[1])) if labelled and is_new else ())]

    def announce(self, events: Sequence[CaseEvent]) -> None:
        for listener in self.services.listeners:
            listener(self.case, events)

    def rewind(self) -> None:
        """Reload the case, dropping what is staged and recording again what is held."""
        known, reads = self.committed_seq, self.reads
        self.load()
        # A refused call or a comment changed nothing, so it must not make a slow gate read the world all over again.
        missed = self.services.ledger.events(self.case_id, since=known + 1) if reads else []
        is_unchanged = missed and all(row.kind == Kind.COMMENTED or is_refusal(row.typed()) for row in missed)
        self.reads, self.reusable_reads = [], reads if is_unchanged else []
        for recorder in self._held:
            recorder(self)
