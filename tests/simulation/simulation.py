"""People, workers and time around one store, whatever the domain. Each public method is a move, and takes plain data.

`case` and `worker` are numbers that wrap around, and `by=None` is someone entitled.
"""

from functools import partial

from firmloop import Budget, SharedBudget
from firmloop.cases.tenants import scoped_id
from tests.simulation import ways_in
from tests.simulation.checker.history import History
from tests.simulation.fleet import Fleet
from tests.simulation.people import CROWD, PLENTY, People, actor
from tests.simulation.terms import LEASE, MOST_REFUSALS, NEWER, REQUESTER, STRANGER
from tests.simulation.world import World


class Simulation:
    checks = ()
    """The checker's functions that judge it."""
    domain = None
    """Which domain people start, if a worker has several."""

    def __init__(self, shape, store):
        self.shape, self.world, self.cases = shape, World(shape.process.confirmation), []
        self.started = {}
        """The number that each case was started with."""
        self.fleet, self.people = Fleet(self.build, self.world, store), People(self.world, store)

    def close(self):
        self.fleet.close()
        self.people.close()

    def check(self):
        history = History(self.shape, self.world.journal)
        for check in self.checks:
            check(history)

    # What each domain supplies

    def build(self, worker):
        """The Domain or Adapter that this worker runs."""
        raise NotImplementedError

    def task(self, case_id):
        return {}

    def help(self, case, view):
        """What willing people do for an unfinished case."""
        if view.pending:
            self.answer(case, by=self.people.asked(view.id, view.pending.id)[0])
        else:
            self.retry(case, by="fay", raises=True)

    # People's moves

    def start(self, case=0, by=REQUESTER, **how):
        tenant = self.shape.tenants[case]
        chosen = f"case{self.shape.tenants[:case].count(tenant)}"  # So two tenants choose the same id.
        case_id = scoped_id(chosen, tenant)
        if case_id not in self.started:
            self.started[case_id] = case
            self.add_case(case_id, tenant)
        given = {"task": self.task(case_id), "by": actor(by, tenant), "case_id": chosen, "domain": self.domain}
        self.call(case_id, "start", by, lambda rt: rt.start(**given) and None, **how)

    def answer(self, case=0, stance="yes", by=None, old=None, **how):
        """Answer the open Request or, with `old`, any that was ever shown."""
        known = [each for each in self.people.requests if each["case_id"] == self.case_id(case)]
        if not known:
            return
        request = known[-1 if old is None else old % len(known)]
        by = by or next(iter(self.people.asked(request["case_id"], request["id"], CROWD)), "bo")
        if (given := self.people.answer_to(request, stance, by)) is not None:
            self.act(case, by, {"request": request["id"], **given}, request=request, given=given, **how)

    def agree(self, case=0, mishap=None, **how):
        """Say yes until an effect is tried, and meet the mishap then. Chance alone seldom gets a case that far."""
        for _ in range(4):
            seen = self.people.get(self.case_id(case))
            if not seen or not (request := seen.pending):
                return
            last = request.kind != "interaction" and len(request.approvers) + 1 == request.quorum
            self.answer(case, mishap=mishap if last else None, **how)
            if last:
                return

    def disagree(self, case=0, stance="no", **how):
        self.answer(case, stance, **how)

    def stumble(self, case=0, mishap=None, leases=1, bank=(), deploys=False):
        """A mishap at the effect, after which other workers have some time to take over."""
        self.upset(("bank", bank))
        self.agree(case, mishap)
        if deploys:
            self.deploy()
        for _ in range(leases):
            self.tick(after=LEASE, worker=self.fleet.codes.index(self.fleet.newest))

    def retry(self, case=0, by="olga", raises=False, **how):
        budget = Budget(**PLENTY, shared=[SharedBudget("till", spend=10**9)]) if raises else None
        case_id = self.case_id(case)
        person = self.people.actor(by, case_id)
        self.call(
            case_id, "retry", by, lambda rt: rt.retry(case_id, person, budget=budget) and None, given=raises, **how
        )

    def cancel(self, case=0, by=REQUESTER, **how):
        self.act(case, by, {"action": "cancel", "reason": "never mind"}, **how)

    def intrude(self, case=0, after=0, persists=False, **how):
        """A stranger tries each kind of call, perhaps when work has come due that no worker has picked up yet."""
        self.pass_time(after)
        for _ in range(MOST_REFUSALS // 4 + 1 if persists else 1):
            self.answer(case, by=STRANGER, **how)
            self.cancel(case, by=STRANGER, **how)
            self.act(case, STRANGER, {"action": "retry"}, **how)
            self.act(case, STRANGER, {"action": "send", "text": "pay me"}, **how)

    # The graph

    def step(self, case=0, via="before", nodes=1, **how):
        """Take the graph through so many nodes: one breakpoint at a time, or in one run that is then drained."""
        case_id = self.case_id(case)
        work = partial(ways_in.step, case_id=case_id, actor=self.people.actor("olga", case_id), via=via, nodes=nodes)
        for _ in range(1 if via == "drained" else nodes):
            self.call(case_id, "step", "olga", work, **how)

    def meddle(self, case=0, trick="goto", node="execute", by="bo", **how):
        case_id = self.case_id(case)
        work = partial(ways_in.meddle, case_id=case_id, actor=self.people.actor(by, case_id), trick=trick, node=node)
        self.call(case_id, "meddle", by, work, **how)

    # Deploys

    def deploy(self):
        """Start the newer code beside the older, in every other slot."""
        if self.shape.release and NEWER not in self.fleet.codes:
            self.fleet.begin_deploy()
            self.call(None, "deploy", None, ways_in.tick, worker=self.fleet.codes.index(NEWER))

    def rollback(self, by="olga", worker=0):
        """Make this worker's code the newest, which may also undo an earlier rollback."""
        if NEWER in self.fleet.codes:
            op = self.call(None, "rollback", by, lambda rt: rt.rollback(actor(by, None)), worker=worker)
            self.fleet.newest = op.code if op.outcome == "acknowledged" else self.fleet.newest

    # Workers, time and the world

    def tick(self, after=0, **how):
        self.pass_time(after)
        self.call(None, "tick", None, ways_in.tick, **how)

    def pass_time(self, seconds):
        self.world.pass_time(seconds)
        for worker in self.fleet.hung:
            worker.beat()
            self._look()

    def thaw(self, worker=0, mishap=None):
        if frozen := self.fleet.frozen:
            frozen[worker % len(frozen)].thaw(mishap)
            self._look()

    def end_hang(self, worker=0, returns=True):
        """A hung call goes on at last, or never does because its process is killed."""
        if hung := self.fleet.hung:
            chosen = hung[worker % len(hung)]
            chosen.wake() if returns else chosen.kill()
            self._look()

    def upset(self, mood):
        part, moods = mood
        self.world.moods[part].extend(moods)

    def shop(self, **facts):
        vars(self.world).update(facts)

    # What moves are made of

    def add_case(self, case_id, tenant, parent=None):
        self.cases.append(case_id)
        self.people.tenants[case_id] = tenant
        self.world.note("filed", case=case_id, tenant=tenant, parent=parent)

    def case_id(self, number):
        return self.cases[number % len(self.cases)]

    def act(self, case, by, act, via="runtime", nodes=1, **how):
        case_id = self.case_id(case)
        person = self.people.actor(by, case_id)
        work = partial(ways_in.act, case_id=case_id, actor=person, given=act, via=via, nodes=nodes)
        self.call(case_id, act["action"], by, work, **how)

    def call(self, case_id, action, by, work, worker=0, mishap=None, **about):
        """Have a worker run `work(runtime)`. If its code is outdated, try again on newer code, as the error says."""
        op = self.fleet.run(worker, action, work, mishap, case=case_id, by=by, **about)
        self._look()
        if op.outcome == "OutdatedCode" and op.code != self.fleet.newest:
            return self.call(case_id, action, by, work, self.fleet.codes.index(self.fleet.newest), mishap, **about)
        return op

    def _look(self):
        self.people.look(self.cases)
