"""The end of a run. Nothing goes wrong any more: left alone each case must come to rest, and with help, finish."""

from firmloop.cases.fold import fold
from firmloop.cases.views import to_json
from tests.simulation.checker.history import History, require
from tests.simulation.terms import LEASE, REQUESTER


def calm(simulation):
    world, fleet, people = simulation.world, simulation.fleet, simulation.people
    world.calm_down()
    while fleet.frozen:
        simulation.thaw()
    fleet.finish_deploy()
    for case_id, number in simulation.started.items():
        if not people.get(case_id):
            was_started = History(simulation.shape, world.journal).acknowledged(case_id, "start")
            require(not was_started, "lost", f"{case_id} is gone")
            simulation.start(number)
    _come_to_rest(simulation)  # A call that still hangs must hold no case up.
    if fleet.hung:
        while fleet.hung:
            simulation.end_hang(returns=fleet.hung[0].number % 2)
        _come_to_rest(simulation)
    _finish(simulation)
    for case_id in simulation.cases:
        world.note("trail", case=case_id, events=to_json(people.reader.events(case_id)))
    simulation.check()
    check_folds(simulation)


def check_folds(simulation):
    ledger = simulation.people.reader.ledger
    for case_id in simulation.cases:
        if stored := ledger.load(case_id):
            assert stored.case == fold(case_id, ledger.events(case_id))


def _finish(simulation):
    """Help each case in turn, since one may wait for another."""
    people = simulation.people
    for _ in range(30):
        if not (unfinished := [view for view in map(people.get, simulation.cases) if not _is_finished(view)]):
            return
        for case_id in [view.id for view in unfinished]:
            if not _is_finished(view := people.get(case_id)):
                simulation.help(simulation.cases.index(case_id), view)
                _come_to_rest(simulation)
    left = [f"{view.id} is {view.status}: {view.reason}" for view in unfinished]
    require(False, "never ends", f"with everyone willing, {left}")


def _is_finished(view):
    return view.status in ("completed", "cancelled") and not view.pending and not view.waiting_for


def _come_to_rest(simulation):
    """Let the workers do all that they will, and then judge how each case is left."""
    world, people = simulation.world, simulation.people
    simulation.tick()  # Not all due work shows: older code leaves timers alone, and a case in a queue has none.
    for _ in range(40):
        busy = [view for view in map(people.get, simulation.cases) if _is_busy(people, view)]
        if not busy and not world.in_flight:
            break
        waits = [(view.wake_at - world.clock()).total_seconds() if view.wake_at else 0 for view in busy]
        simulation.tick(after=max(LEASE, min(waits, default=0)))
    round_ = next(world.serial)
    for view in map(people.get, simulation.cases):
        request = view.pending
        world.note(
            "rested",
            round=round_,
            case=view.id,
            status=str(view.status),
            reason=view.reason,
            is_busy=_is_busy(people, view),
            awaits=[each.kind for each in view.waiting_for],
            kind_asked=request and request.kind,
            tool=request and request.tool,
            quorum=request and request.quorum,
            inboxes=people.asked(view.id, request.id) if request else [],
            listed_for=[] if request else people.listing(view, [REQUESTER, "olga"]),
        )
    simulation.check()


def _is_busy(people, view):
    if any(each.kind != "time" for each in view.waiting_for):  # The checker judges whether it does so with cause.
        return False
    if view.status == "cancelled" and not view.pending:  # It shows as such while it is still being wound up.
        telling = ("wound_up", "effect_claimed", "cancelled", "requested")
        if [each.kind for each in people.reader.events(view.id) if each.kind in telling][-1] != "wound_up":
            return True
    return view.status == "running" or view.wake_at is not None
