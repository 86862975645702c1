"""Opening a run: load the case, catch up with the clock and the code, and take in what the caller brought."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from firmloop.cases.commands import Act, Command, RawCommand, Start, read_act
from firmloop.cases.errors import FirmloopError, NotAuthorized, NotFound, OutdatedCode, StoreError
from firmloop.cases.events.lifecycle import CodeChanged
from firmloop.cases.people import Actor
from firmloop.cases.sessions import ENDED, Status
from firmloop.cases.tenants import chosen_id
from firmloop.ledger.commits import REOPENING
from firmloop.loop import lineage, refusals
from firmloop.loop.run import Reloaded, Run
from firmloop.loop.stops import record_stop
from firmloop.policy import commands, schedule
from firmloop.policy.decide import decide
from firmloop.policy.decisions import Fail, Wait


def open_run(run: Run, *, from_breakpoint: bool = False) -> bool:
    """Prepare a run for its first node. False if there is no case, or none that this run may work on."""
    try:
        run.load()
        start = next((each for each in run.commands if isinstance(each, Start)), None)
        if not run.case.seq and start is None:
            raise NotFound(f"There is no case {chosen_id(run.case_id, run.actor.tenant if run.actor else None)!r}.")
        run.adapter = run.services.adapter(run.case.workflow.domain if run.case.seq or not start else start.domain)
    except StoreError:
        raise
    except FirmloopError as error:
        run.refusal = error
        return False
    if run.late is not None:
        run.hold(run.late)
    elif run.picked_up and _is_running_elsewhere(run):
        return False
    elif run.commands:
        run.hold(partial(_take_in, from_breakpoint=from_breakpoint))
    else:
        _take_in(run, from_breakpoint=from_breakpoint)
    if run.case.workflow.crashes and run.refusal is None and run.late is None:
        # Committed before any user code, so that a case that kills its worker is counted each time.
        with suppress(Reloaded):
            run.commit()
    return True


def _is_running_elsewhere(run: Run) -> bool:
    """Whether a running case's process is alive in a long call, or has a moment of its lease left."""
    is_renewed = run.case.workflow.status == Status.RUNNING and run.now < run.renewed_until
    return is_renewed or schedule.is_early(run.case, run.services.lease, run.now)


def take_over(run: Run) -> None:
    """Record that this code now runs the case, if older code did. Raises `OutdatedCode` if newer code does."""
    own = run.services.code_versions.own(run.plan.name)
    if run.case.seq and run.case.workflow.code != own and not run.case.workflow.erased:
        run.services.code_versions.check_not_outdated(run.case)
        run.begin(None)
        run.record([CodeChanged(code=own, policy=run.plan.version)])


def catch_up(run: Run) -> None:
    """Record what the passing of time has brought about."""
    while due := schedule.due(run.plan, run):
        run.begin(None)
        run.record(due)


def _take_in(run: Run, *, from_breakpoint: bool) -> None:
    """Stage the caller's commands and all that comes before them, or, if one is refused, only that refusal."""
    run.refusal, action = None, None
    try:
        if run.case.seq and run.case.workflow.domain != run.plan.name:  # Another start got there first.
            run.adapter = run.services.adapter(run.case.workflow.domain)
        _bring_up_to_date(run, from_breakpoint=from_breakpoint)
        for command in () if run.call_id in run.case.workflow.call_ids else run.commands:
            run.begin(None)
            action = None
            command = read_act(command.data) if isinstance(command, RawCommand) else command
            action = command.action if isinstance(command, Act) else "start"
            _carry_out(run, command)
    except StoreError:
        raise
    except FirmloopError as error:
        run.refusal = error
        if run.case.seq != run.committed_seq:
            run.load()
        if not isinstance(error, OutdatedCode):  # That is no fault of the caller's, who tries again.
            refusals.audit(run, commands.refusal(run, error, action, run.actor))


def _bring_up_to_date(run: Run, *, from_breakpoint: bool) -> None:
    workflow = run.case.workflow
    if run.commands or workflow.status not in ENDED or workflow.request:
        take_over(run)
    if workflow.lease or not from_breakpoint:  # Time spent at a breakpoint is no crash.
        run.record(schedule.abandoned(run.plan, run, run.services.lease, run.renewed_until))
    status = workflow.status
    catch_up(run)
    # If an expiry leaves the case blocked, a `retry` must find it so, whether or not a worker came by first.
    if run.commands and status != workflow.status and isinstance(decision := decide(run.adapter, run), Fail | Wait):
        run.begin(decision)
        record_stop(run, decision)


def _carry_out(run: Run, command: Command) -> None:
    if not isinstance(run.actor, Actor):
        raise NotAuthorized("Nobody is named as acting. Pass by=Actor(...), or context={'actor': ...} to the graph.")
    if isinstance(command, Act):
        events = commands.act(run.plan, run, command, run.actor)
        if (child := run.places.child) and child.ended and any(event.kind in REOPENING for event in events):
            lineage.check_may_reopen(run)
        if events and run.call_id and run.call_id not in run.case.workflow.call_ids:
            events[0] = replace(events[0], call_id=run.call_id)
        run.record(events)
    elif isinstance(command, Start) and not (command.unless_started and run.case.seq):
        for started in commands.start(run.plan, run, command, run.actor):
            run.record([replace(started, code=run.services.code_versions.own(run.plan.name))])
