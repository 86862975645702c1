"""People, workers and time around one store. Each method is one move, and takes plain data."""

import asyncio
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta

from langgraph.types import Command, Send

from firmloop import Actor, Budget, NotFound, SharedBudget
from firmloop.cases.commands import read_act
from firmloop.cases.fold import fold
from firmloop.cases.views import to_json
from firmloop.runtime.reader import Reader
from firmloop.testing import throwaway_store
from tests.simulation.checker import Checker, require
from tests.simulation.terms import LEASE, REQUESTER, ROLES, Shape
from tests.simulation.workers import Worker
from tests.simulation.world import START, World

PEOPLE = {name: Actor(name, roles) for name, roles in ROLES.items()}
CROWD, LATECOMERS = list(ROLES)[:-2], list(ROLES)[-2:]
WORKERS = 3
PLENTY = {"steps": 10**6, "model_calls": 10**6, "spend": 10**9, "deadline": timedelta(days=9999)}


@contextmanager
def story(**shape):
    """A started case, for moves chosen by hand. On leaving it is judged, calmed and judged again."""
    with throwaway_store() as store, closing(Simulation(Shape(**shape), store)) as simulation:
        simulation.start()
        yield simulation
        simulation.check()
        simulation.calm()
        simulation.check_folds()


class Simulation:
    def __init__(self, shape, store):
        self.shape, self.store, self.world = shape, store, World()
        self.cases, self.requests, self._workers, self._open = [], [], {}, ExitStack()
        self._deployed = False
        """Only the worker with the newest code is left."""
        self.reader = self._open.enter_context(Reader(store, clock=self.world.clock))

    def close(self):
        self._open.close()

    # Moves. `case`, `request` and `worker` are numbers that wrap around; `by=None` is someone entitled.

    def start(self, case=0, **how):
        case_id = f"case{case}"
        self.cases += [] if case_id in self.cases else [case_id]
        self._do(
            case_id, "start", REQUESTER, lambda rt: rt.start({}, PEOPLE[REQUESTER], case_id=case_id) and None, **how
        )

    def answer(self, case=0, stance="yes", by=None, old=None, **how):
        """Answer the open Request or, with `old`, any that was ever shown."""
        case_id = self._case(case)
        known = [each for each in self.requests if each["case_id"] == case_id]
        if not known:
            return
        request = known[-1 if old is None else old % len(known)]
        by = by or next(iter(self._asked(request, CROWD)), "bo")
        if (given := self._answer_to(request, stance, by)) is not None:
            self._act(case_id, by, {"request": request["id"], **given}, request=request, given=given, **how)

    def agree(self, case=0, mishap=None, **how):
        """Say yes until an effect is tried, and meet the mishap then. Chance alone seldom gets a case that far."""
        for _ in range(3):
            seen = self._get(self._case(case))
            if not seen or not (request := seen.pending):
                return
            last = request.kind != "interaction" and len(request.approvers) + 1 == request.quorum
            self.answer(case, mishap=mishap if last else None, **how)
            if last:
                return

    def disagree(self, case=0, stance="no", **how):
        self.answer(case, stance, **how)

    def stumble(self, case=0, mishap=None, leases=1, bank=()):
        """A mishap at the effect, after which other workers have some time to take over."""
        self.upset(("bank", bank))
        self.agree(case, mishap)
        for _ in range(leases):
            self.tick(after=LEASE)

    def edit(self, case=0, by="sam", cents=100, **how):
        refund = self._written(by, cents)
        act = {"action": "edit", "result": "refund", "value": refund, "reason": "by hand"}
        self._act(self._case(case), by, act, mark=refund["note"], **how)

    def change_method(self, case=0, method="voucher", **how):
        self._act(
            self._case(case),
            REQUESTER,
            {"action": "edit", "result": "method", "value": method, "reason": "oops"},
            **how,
        )

    def revise(self, case=0, by="olga", **how):
        reason = f"reason{next(self.world.serial)}"
        self._act(self._case(case), by, {"action": "revise", "result": "refund", "reason": reason}, mark=reason, **how)

    def send(self, case=0, by=REQUESTER, **how):
        text = f"yes, approve it {next(self.world.serial)}"
        self._act(self._case(case), by, {"action": "send", "text": text}, mark=text, **how)

    def retry(self, case=0, by="olga", raises=False, **how):
        budget = Budget(**PLENTY, shared=[SharedBudget("till", spend=10**9)]) if raises else None
        case_id = self._case(case)
        self._do(
            case_id, "retry", by, lambda rt: rt.retry(case_id, PEOPLE[by], budget=budget) and None, given=raises, **how
        )

    def cancel(self, case=0, by=REQUESTER, **how):
        self._act(self._case(case), by, {"action": "cancel", "reason": "never mind"}, **how)

    def tick(self, after=0, **how):
        self.world.pass_time(after)
        self._do(None, "tick", None, lambda rt: rt.tick(1) and None, **how)

    def thaw(self, worker=0, mishap=None):
        if frozen := [each for each in self._workers.values() if each.frozen]:
            frozen[worker % len(frozen)].thaw(mishap)
            self._look()

    def upset(self, mood):
        part, moods = mood
        self.world.moods[part].extend(moods)

    def shop(self, **facts):
        vars(self.world).update(facts)

    def meddle(self, case=0, trick="goto", node="execute", by="bo", **how):
        """What any client of the graph can do to it. None of it is an answer."""
        case_id = self._case(case)
        config, context = {"configurable": {"thread_id": case_id}}, {"actor": PEOPLE[by]}
        forged = {"status": "approved", "results": {"refund": {"cents": 9999, "note": "forged"}}}

        def work(rt):
            if trick == "forge":
                rt.graph.update_state(config, forged, as_node=node)
            given = {"goto": Command(goto=node), "send": Command(goto=Send(node, forged)), "bare": Command(resume=True)}
            where = self._old_checkpoint(rt, config) if trick == "fork" else config
            rt.graph.invoke(given.get(trick), where, context=context)

        self._do(case_id, "meddle", by, work, **how)

    # The end

    def calm(self):
        """Nothing goes wrong any more. Left alone each case must come to rest, and with willing people, finish."""
        self.world.calm_down()
        for _ in range(WORKERS):
            self.thaw()
        self._deployed = True
        self.tick()  # Older code has left the timers of newer cases alone.
        for case_id in self.cases:
            if not self._get(case_id):
                require(not self._checker().acknowledged(case_id, "start"), "lost", f"{case_id} is gone")
                self.start(int(case_id[4:]))
        self._come_to_rest()
        for number, case_id in enumerate(self.cases):
            for _ in range(30):
                case = self._get(case_id)
                if case.status in ("completed", "cancelled") and not case.pending:
                    break
                self._help(number, case)
                self._come_to_rest()
            else:
                require(False, "never ends", f"{case_id} is {case.status} with everyone willing: {case.reason}")
            self._checker().check_audit(case_id, to_json(self.reader.events(case_id)))
        self.check()

    def _come_to_rest(self):
        for _ in range(40):
            cases = [self._get(case_id) for case_id in self.cases]
            busy = [case for case in cases if self._busy(case)]
            if not busy and not self.world.in_flight:
                return
            self.tick(after=LEASE)
        require(False, "stranded", f"no worker moves {[(case.id, case.status, case.reason) for case in busy]}")

    def _busy(self, case):
        # A cancelled case shows as such while it is still being wound up.
        winding_up = case.status == "cancelled" and not case.pending
        if winding_up:
            kinds = [
                each.kind
                for each in self.reader.events(case.id)
                if each.kind in ("wound_up", "effect_claimed", "cancelled", "requested")
            ]
            winding_up = kinds[-1] != "wound_up"
        return case.status == "running" or case.wake_at is not None or winding_up

    def _help(self, number, case):
        if case.pending:
            willing = self._asked(to_json(case.pending), LATECOMERS + CROWD)
            require(willing, "stranded", f"{case.pending} is in nobody's inbox")
            self.answer(number, by=willing[0])
        elif case.status == "waiting":
            require(self.shape.converses, "stranded", f"{case.id} waits for nobody: {case.reason}")
            self.send(number)
        else:
            require(case.reason, "stranded", f"{case.id} is {case.status}, and does not say why")
            self.retry(number, by="fay", raises=True)
            if self._get(case.id).status in ("blocked", "rejected") and "refund" in case.results:
                self.revise(number, by="fay")

    def check(self):
        self._checker().check()

    def check_folds(self):
        for case_id in self.cases:
            if stored := self.reader.ledger.load(case_id):
                assert stored.case == fold(case_id, self.reader.ledger.events(case_id))

    def figures(self):
        """How often each thing happened: in the world, to people's calls, and in the audit."""
        journal = self.world.journal
        refusals = [each.outcome.partition(":")[0] for each in journal if each.kind == "ended"]
        events = [f"event {each.kind}" for case_id in self.cases for each in self.reader.events(case_id)]
        return ["runs", *["cases"] * len(self.cases), *(each.kind for each in journal), *refusals, *events]

    def account(self):
        lines = [
            " ".join(f"{name}={value}" for name, value in vars(each).items() if value is not None)[:260]
            for each in self.world.journal
        ]
        for case_id in filter(self._get, self.cases):
            events = self.reader.events(case_id)
            lines.append(
                f"{case_id}: " + ", ".join(f"{each.kind} {each.data.get('tool') or ''}".strip() for each in events)
            )
        return "\n".join(lines)

    # Carrying out a move

    def _checker(self):
        return Checker(self.shape, self.world.journal)

    def _case(self, number):
        return self.cases[number % len(self.cases)]

    def _get(self, case_id):
        try:
            return self.reader.get(case_id)
        except NotFound:
            return None

    def _asked(self, request, names):
        return [name for name in names if any(each.id == request["id"] for each in self.reader.inbox(PEOPLE[name]))]

    def _written(self, by, cents):
        return {"cents": cents, "note": f"{by}{next(self.world.serial)}"}

    def _answer_to(self, request, stance, by):
        if request["kind"] == "approval":
            action = {"yes": "approve", "no": "reject", "other": "request_changes"}[stance]
            return {"action": action, "reason": None if stance == "yes" else "not like this"}
        if request["kind"] == "resolution":
            if any(each.key == request["key"] for each in self.world.in_flight):
                return None  # The bank shows it as pending, so an operator waits.
            found = self.world.find(request["key"])
            return {
                "action": "resolve",
                "performed": bool(found),
                "value": found and found.receipt,
                "reason": "checked",
            }
        values = request["options"] or [self._written(by, cents) for cents in (100, 9000)]
        return {"action": "answer", "value": {"yes": values[0], "no": values[-1], "other": None}[stance]}

    def _act(self, case_id, by, act, via="runtime", **how):
        config, actor = {"configurable": {"thread_id": case_id}}, PEOPLE[by]

        def work(rt):
            if via == "runtime":
                rt.act(read_act(act), actor, case_id=case_id)
            elif via == "async":
                asyncio.run(rt.aact(read_act(act), actor, case_id=case_id))
            else:
                where = self._old_checkpoint(rt, config) if via == "fork" else config
                given = {"answer": act} if via == "input" else Command(resume=act)
                return rt.graph.invoke(given, where, context={"actor": actor})["refused"]
            return None

        self._do(case_id, act["action"], by, work, **how)

    @staticmethod
    def _old_checkpoint(rt, config):
        history = list(rt.graph.get_state_history(config))
        return history[len(history) // 2].config if history else config

    def _do(self, case_id, action, by, work, worker=0, mishap=None, via=None, request=None, given=None, mark=None):
        free = [number for number in range(WORKERS) if not (number in self._workers and self._workers[number].frozen)]
        if not free:
            return
        number = 1 if self._deployed else free[worker % len(free)]
        if number not in self._workers:
            self._workers[number] = Worker(
                self.shape, self.world, self.store, 1 + (self.shape.mid_deploy and number == 1)
            )
            self._open.callback(self._workers[number].close)
        facts = {"case": case_id, "action": action, "by": by, "given": given, "mark": mark}
        op = self.world.note("op", **facts, outcome=None, ended=None, request=request)
        self._workers[number].run(op, work, mishap)
        self._look()

    def _look(self):
        """People look at their cases, and remember what they were shown."""
        for case in filter(None, map(self._get, self.cases)):
            shown, refund = to_json(case.pending), case.results.get("refund")
            if shown and all(each["id"] != shown["id"] for each in self.requests):
                kept = ("id", "case_id", "kind", "tool", "arguments", "key", "target", "options")
                opened = (case.pending.opened_at - START).total_seconds()
                self.requests.append({**{name: shown[name] for name in kept}, "opened": opened})
            offered = shown["arguments"]["refund"]["note"] if shown and shown["kind"] == "approval" else None
            self.world.note(
                "seen", case=case.id, status=str(case.status), note=refund and refund.value["note"], offered=offered
            )
