"""Opening a run: load the case, catch up with the clock, and take in what the caller brought."""

from firmloop.cases.commands import Act, Command, RawCommand, Start, read_act
from firmloop.cases.errors import FirmloopError, NotAuthorized, NotFound, StoreError
from firmloop.cases.people import Actor
from firmloop.loop.run import Run
from firmloop.policy import commands, schedule


def open_run(run: Run) -> bool:
    """Whether there is a case that this process can work on."""
    run.opened = True
    if run.identify is not None:
        try:
            run.actor = run.identify()
        except FirmloopError as error:
            run.refusal = error
            return False
    run.load()
    try:
        start = next((each for each in run.commands if isinstance(each, Start)), None)
        if not run.case.seq and start is None:
            raise NotFound(f"There is no case {run.case_id!r}.")
        run.adapter = run.services.adapter(run.case.workflow.domain if run.case.seq or not start else start.domain)
    except FirmloopError as error:
        run.refusal = error
        return False
    if run.late is not None:
        run.hold(run.late, urgent=True)
        return True
    run.record(schedule.abandoned(run.plan, run, run.services.lease))
    # Committed before any user code, so that a case that kills its worker is counted each time.
    crashed = run.case.workflow.crashes > 0
    if run.commands:
        run.hold(_take_in, urgent=crashed)
    elif crashed:
        run.hold(lambda run: None, urgent=True)
    return run.case.seq > 0


def catch_up(run: Run) -> None:
    while due := schedule.due(run.plan, run):
        run.begin(None)
        run.record(due)


def _take_in(run: Run) -> None:
    run.refusal = None
    if run.case.seq and run.case.workflow.domain != run.plan.name:  # Another start got there first.
        run.adapter = run.services.adapter(run.case.workflow.domain)
    catch_up(run)
    for command in run.commands:
        run.begin(None)
        try:
            command = read_act(command.data) if isinstance(command, RawCommand) else command
            _carry_out(run, command)
        except StoreError:
            raise
        except FirmloopError as error:
            run.refusal = error
            if run.case.seq:
                action = command.action if isinstance(command, Act) else "start" if isinstance(command, Start) else None
                run.record([commands.refusal(run, error, action, run.actor)])
            return


def _carry_out(run: Run, command: Command) -> None:
    if not isinstance(run.actor, Actor):
        raise NotAuthorized("Nobody is named as acting. Pass by=Actor(...), or context={'actor': ...} to the graph.")
    if isinstance(command, Act):
        run.record(commands.act(run.plan, run, command, run.actor))
    elif isinstance(command, Start) and not (command.unless_started and run.case.seq):
        run.record(commands.start(run.plan, run, command, run.actor))
