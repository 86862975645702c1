"""Run a file of claims on PostgreSQL under a test clock, while workers are killed. Then judge the logs."""

import argparse
import asyncio
import random
import sys
from collections import Counter
from ctypes import c_double
from datetime import UTC, datetime, timedelta
from functools import partial
from multiprocessing.sharedctypes import RawValue
from pathlib import Path
from typing import Any

from benchmarks.chaos import claims_checker
from benchmarks.chaos.clients import APPROVERS, OPERATOR, Desk, Person
from benchmarks.chaos.command import at_least, parser_for, run_and_report
from benchmarks.chaos.faults import Faults
from benchmarks.chaos.fleet import Ask, Fleet
from benchmarks.chaos.journal import Journal, Line
from examples.claims.office import DESKS
from examples.claims.records import SAMPLES, Claim, read_claims
from tests.support.postgres import Postgres

CLERK: Person = ("ann", [])
SUPERVISOR: Person = ("sue", ["supervisor"])
SECOND_OPERATOR: Person = ("otto", ["operator"])
_FIRST_MORNING = datetime(2030, 1, 7, 8, tzinfo=UTC).timestamp()
_DAY, _MOST_DAYS = timedelta(days=1).total_seconds(), 365
_RECOVERY = timedelta(minutes=6).total_seconds()
"""Longer than the default lease and the default time for a lost payment to land."""
_MOST_RECOVERIES = 100


class World:
    """The model, the handlers and the bank. The handlers know a repeated key; the bank pays whenever it is told to."""

    def __init__(self, journal: Journal, faults: Faults, seed: int) -> None:
        self._journal, self._faults, self._seed = journal, faults, seed
        self._asked, self._fees, self._by_key = Counter[str](), Counter[float](), dict[str, str]()

    async def __call__(self, ask: Ask) -> Any:
        caller, service, arguments = ask.caller, ask.service, ask.arguments
        if service == "find":
            return self._by_key.get(arguments["key"])
        if service == "model":
            answer = self._recommend(arguments["id"])
            await self._faults.passing(caller, "model answered")
            return answer
        await self._faults.passing(caller, "before effect")
        value = self._assign(**arguments) if service == "assign" else self._pay(**arguments)
        await self._faults.passing(caller, "after effect")
        return value

    def _recommend(self, case: str) -> Line:
        """The other route each time that it is asked, with a reason that no other answer has."""
        self._asked[case] += 1
        turn = random.Random(f"{self._seed} {case} route").randrange(2) + self._asked[case]
        answer = {"route": list(DESKS)[turn % 2], "reason": f"Scripted answer {self._asked.total()}."}
        self._journal.write("model", case=case, **answer)
        return answer

    def _assign(self, case: str, triage: Line, key: str) -> str:
        if key not in self._by_key:
            desk = DESKS[triage["route"]]
            handler = self._by_key[key] = desk.handlers[len(self._by_key) % len(desk.handlers)]
            today = self._journal.clock() // _DAY
            self._fees[today] += int(desk.fee_usd)
            terms = {"fees_today_usd": self._fees[today], "deadline": desk.deadline.total_seconds()}
            self._journal.write("handlers", case=case, handler=handler, triage=triage, **terms)
        return self._by_key[key]

    def _pay(self, case: str, usd: str, key: str) -> str:
        self._by_key[key] = f"receipt-{self._journal.write('bank', case=case, usd=usd)['n']}"
        return self._by_key[key]


class Staff:
    """Each morning the timers run, and then everyone takes one step on each claim. The clock moves only in a lull."""

    def __init__(self, desk: Desk, clock: c_double, claims: list[Claim], seed: int) -> None:
        self._desk, self._clock = desk, clock
        self._claims = {claim.id: claim for claim in claims}
        habits = ["prompt", "late", "disputed early", "disputed late", "declined"]
        self._habits = {
            case: random.Random(f"{seed} {case}").choices(habits, [55, 20, 10, 10, 5])[0] for case in self._claims
        }
        self._views: dict[str, Line] = {}
        self._escalated: set[str] = set()

    async def run(self) -> None:
        await asyncio.gather(*map(self._file, self._claims.values()))
        for day in range(1, _MOST_DAYS):
            await self._recover()
            if not (unfinished := [case for case, view in self._views.items() if _can_go_on(view)]):
                break
            self._clock.value = _FIRST_MORNING + day * _DAY
            await self._tick()
            noticed = set(self._escalated)  # She answers a day later, which leaves time for a second escalation.
            await self._read_supervisors_inbox()
            await asyncio.gather(*(self._step(case, noticed) for case in unfinished))

    async def _file(self, claim: Claim) -> None:
        await self._act(claim.id, "start", CLERK, task=claim.model_dump(mode="json"), case_id=claim.id)

    async def _act(self, case: str, method: str, by: Person, **arguments: Any) -> None:
        self._views[case] = await self._desk.act(case, method, by, **arguments) or await self._desk.look(case)

    async def _tick(self) -> None:
        await asyncio.gather(*(self._desk.fleet.value("tick") for _ in range(self._desk.fleet.size)))

    async def _recover(self) -> None:
        for _ in range(_MOST_RECOVERIES):
            if not (stranded := [case for case, view in self._views.items() if _needs_a_worker(view)]):
                return
            self._clock.value += _RECOVERY
            await self._tick()
            self._views.update(zip(stranded, await asyncio.gather(*map(self._desk.look, stranded)), strict=True))

    async def _read_supervisors_inbox(self) -> None:
        for request in await self._desk.fleet.value("inbox", actor=SUPERVISOR, limit=len(self._claims)):
            seen = {"request_id": request["id"], "escalated": request["escalated"]}
            self._desk.journal.write("supervisor", case=request["case_id"], **seen)
            self._escalated.add(request["id"])

    async def _step(self, case: str, noticed: set[str]) -> None:
        view, habit, act = self._views[case], self._habits[case], partial(self._act, case)
        request = view["pending"]
        if request is None:
            await act("retry", OPERATOR, case_id=case, key=view["head"])
        elif request["kind"] == "resolution":
            # Only the handlers' desk can be left in doubt, and its key makes a new send harmless.
            await act("resolve", OPERATOR, request_id=request["id"], performed=False, reason="Send it again.")
        elif habit == ("disputed late" if request["tool"] == "pay" else "disputed early"):
            self._habits[case] = "prompt"
            await act("revise", OPERATOR, case_id=case, result="triage", reason="Wrong desk.", key="dispute")
        elif request["tool"] == "assign":
            await act("approve", SECOND_OPERATOR, request_id=request["id"])
        elif request["tool"] == "pay":
            await act("approve", APPROVERS[len(request["approvers"])], request_id=request["id"])
        elif habit != "late" or request["id"] in noticed:
            by = SUPERVISOR if habit == "late" else (request["audience"]["users"][0], [])
            payable = "0" if habit == "declined" else str(self._claims[case].loss_usd)
            await act("answer", by, request_id=request["id"], value={"payable_usd": payable})


def _needs_a_worker(view: Line) -> bool:
    return view["status"] in ("running", "waiting") and not view["pending"]


def _can_go_on(view: Line) -> bool:
    return bool(view["pending"]) or (view["reason"] or "").startswith(("The shared budget", "The worker died"))


def _run(options: argparse.Namespace, claims: list[Claim], kills: int, folder: Path) -> None:
    clock = RawValue(c_double, _FIRST_MORNING)  # Shared memory: every process reads the same time.
    journal = Journal(folder, lambda: clock.value)
    journal.write("terms", daily_fees_usd=options.daily_fees)

    async def run(store: str) -> None:
        arguments = [folder, store, clock, options.daily_fees]
        fleet = Fleet(options.workers, "benchmarks.chaos.claims_worker", arguments, options.seed)
        faults = Faults(fleet, journal, {"kill": kills}, calls=3 * len(claims), seed=options.seed)
        desk = Desk(fleet, journal)

        async def scenario() -> None:
            await Staff(desk, clock, claims, options.seed).run()
            await faults.end()
            await asyncio.gather(*(desk.close(claim.id) for claim in claims))

        await fleet.run(World(journal, faults, options.seed), scenario)

    with Postgres(fsync=True) as server:
        asyncio.run(run(server.create_database()))


def main() -> int:
    parser = parser_for("benchmarks.claims_run", __doc__, workers=2)
    parser.add_argument("file", type=Path, nargs="?", default=SAMPLES, help="JSON Lines (default: the sample claims)")
    parser.add_argument("--kills", type=at_least(0), help="SIGKILLs of a worker (default: one for 3 claims)")
    dearest = max(int(desk.fee_usd) for desk in DESKS.values())
    parser.add_argument("--daily-fees", type=at_least(dearest), help="the shared budget (default: $60 for each claim)")
    options = parser.parse_args()
    try:
        claims = read_claims(options.file)
    except (OSError, ValueError) as error:
        parser.error(f"{options.file}: {getattr(error, 'strerror', None) or error}")
    if not claims:
        parser.error(f"{options.file} holds no claims")
    options.daily_fees = options.daily_fees or max(dearest, 60 * len(claims))
    kills = len(claims) // 3 if options.kills is None else options.kills
    return run_and_report(
        parser,
        options,
        partial(_run, options, claims, kills),
        faults={"kill": kills},
        promises=claims_checker.PROMISES,
        figures=claims_checker.figures,
    )


if __name__ == "__main__":
    sys.exit(main())
