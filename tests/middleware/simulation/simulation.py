"""One agent's thread under random people and mishaps: new messages, kills, forks, and replays by anyone."""

import random
import zlib
from contextlib import suppress
from typing import Annotated

from langchain_core.tools import InjectedToolCallId, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from firmloop import Actor, Approval, FirmloopError, NotPerformed
from firmloop.testing import Clock
from firmloop.testing.points import Crash, watch
from tests.middleware.shop import OPS, Shop, refunding
from tests.middleware.simulation import checker
from tests.middleware.simulation.checker import Payment, Record, Vote

PEOPLE = [Actor("ann"), *(Actor(name, {"finance"}) for name in ("bo", "cy", "di", "ed")), OPS]
SPEAKERS = PEOPLE[:3]
AMOUNTS = 5, 6, 500, 600
WITH_A_FIRST_STEP = "middleware", "both", "begin_turn"
# One task at a time, so that a seed always gives the same run.
HEAD = {"configurable": {"thread_id": "t"}, "max_concurrency": 1}


def by_size(cents: int):
    small = Approval.automatic("It is small.")
    return small if cents < checker.SMALL else Approval(role="finance", quorum=checker.QUORUM)


class Saver(InMemorySaver):
    """A process's connection to the checkpoints that all of them share."""

    def __init__(self, shared, is_dead):
        super().__init__()
        self.storage, self.writes, self.blobs, self._is_dead = shared.storage, shared.writes, shared.blobs, is_dead

    def put(self, config, *arguments):
        return config if self._is_dead() else super().put(config, *arguments)

    def put_writes(self, *arguments):
        if not self._is_dead():
            super().put_writes(*arguments)


class Simulation:
    def __init__(self, seed, route, store, folder, tally):
        self.random, self.route, self.tally = random.Random(seed), route, tally
        self.record, self.clock, self.checkpoints = Record(), Clock(), InMemorySaver()
        self.shop, self.knows_tools = Shop(store, folder), self.random.random() < 0.5
        self.steps_to_live, self.bank_mood, self.moves = None, "pays", []
        self.start_process()

    def start_process(self):
        dead = []

        def reached(point=None):
            if self.steps_to_live is not None:
                self.steps_to_live -= 1
            if dead or self.steps_to_live == 0:
                dead.append(True)
                raise Crash

        @tool
        def refund(order: str, cents: int, call: Annotated[str, InjectedToolCallId]) -> str:
            """Refund an order."""
            if self.bank_mood == "refuses":
                raise NotPerformed("The bank is closed.", retry=False)
            self.record.payments.append(payment := Payment(call, cents, f"receipt-{len(self.record.payments)}"))
            self.tally["paid"] += 1
            if self.bank_mood == "loses the reply":
                raise TimeoutError
            return payment.receipt

        def model(prompt):
            reached()
            return self.answer(prompt)

        gate = self.shop.gated(by_size, clock=self.clock, tools=[refund] if self.knows_tools else None)
        watch(gate.runtime._services, reached)
        agent = self.shop.open_by(self.route, *[model] * 1000, gate=gate, tools=[refund]).agent
        self.agent, self.runtime = agent.copy({"checkpointer": Saver(self.checkpoints, lambda: dead)}), gate.runtime
        self.has_died = lambda: bool(dead)

    def answer(self, prompt):
        """The model asks for what the last message names. Sometimes it asks again, whatever it was told."""
        self.record.prompts.append(prompt)
        said = [each.text.split() for each in prompt if each.type == "human"]
        answers = [each.type for each in prompt[max(at for at, each in enumerate(prompt) if each.type == "human") :]]
        is_stubborn = zlib.crc32(repr([each.text[:20] for each in prompt]).encode()) % 3 == 0
        if not said[-1][1:] or answers.count("ai") > is_stubborn:
            return "Done."
        calls = [
            refunding(int(cents), id=f"call-{len(self.record.prompts)}-{at}") for at, cents in enumerate(said[-1][1:])
        ]
        self.record.speakers |= {call["id"]: [words[0] for words in said] for call in calls}
        return calls

    def play(self, count):
        moves = [self.say] * 4 + [self.decide] * 8 + [self.resume, self.replay, self.fork, self.wait, self.settle]
        for move in [self.say, *self.random.choices(moves, k=count)]:
            self.bank_mood = self.random.choice(["pays"] * 6 + ["refuses", "loses the reply"])
            self.steps_to_live = self.random.randint(1, 14) if self.random.random() < 0.25 else None
            self.moves.append((move.__name__, self.bank_mood, self.steps_to_live))
            with suppress(Crash):
                move()
            self.steps_to_live = None
            if self.has_died():
                self.tally["killed"] += 1
                self.shop.gate.close()
                self.start_process()
            checker.check(self.record, has_first_step=self.route in WITH_A_FIRST_STEP)

    def finish(self):
        self.bank_mood = "pays"
        self.wait(minutes=5)
        self.settle()
        self.run({"messages": ["ann"]}, PEOPLE[0])
        checker.check(self.record, has_first_step=self.route in WITH_A_FIRST_STEP)
        if self.route in WITH_A_FIRST_STEP:
            checker.check_last_prompt(self.record)
        assert self.runtime.verify().ok

    def close(self):
        self.shop.gate.close()

    def run(self, given, actor, config=HEAD):
        durability = self.random.choice(["sync", "sync", "exit"])
        return self.agent.invoke(given, {**HEAD, **config}, context={"actor": actor}, durability=durability)

    # The moves

    def say(self, config=HEAD):
        speaker, amounts = (
            self.random.choice(SPEAKERS),
            self.random.choices(AMOUNTS, k=self.random.choice([0, 1, 1, 1, 2])),
        )
        self.run({"messages": [" ".join([speaker.name, *map(str, amounts)])]}, speaker, config)

    def decide(self):
        actor, action = self.random.choice(PEOPLE), self.random.choice(["approve"] * 7 + ["reject"])
        waiting = [case.pending for case in self.runtime.cases() if case.pending and case.pending.kind == "approval"]
        if not waiting:
            return self.say()
        request = self.random.choice(sorted(waiting, key=lambda each: (each.opened_at, each.arguments["cents"])))
        self.tally["kept votes"] += any(each.data.get("carried_from") for each in self.runtime.events(request.case_id))
        if action == "approve":
            was_warned = any("same call" in each.message or "unknown" in each.message for each in request.warnings)
            cents, paid = request.arguments["cents"], len(self.record.payments)
            self.record.votes.append(Vote(actor.name, actor.roles, cents, was_warned, paid))
        shown = self.agent.get_state(HEAD).interrupts
        with suppress(FirmloopError):
            if shown and self.random.random() < 0.5:
                self.run(Command(resume={shown[0].id: {"request": request.id, "action": action}}), actor)
            else:
                getattr(self.runtime, action)(request.id, by=actor)
        return None

    def resume(self):
        if self.agent.get_state(HEAD).next:
            self.run(None, self.random.choice(PEOPLE))

    def replay(self):
        if history := list(self.agent.get_state_history(HEAD)):
            self.tally["replayed"] += 1
            self.run(None, self.random.choice(PEOPLE), self.random.choice(history).config)

    def fork(self):
        if history := [each for each in self.agent.get_state_history(HEAD) if each.values.get("messages")]:
            self.tally["forked"] += 1
            self.say(self.random.choice(history).config)

    def wait(self, **time):
        self.clock.advance(**time or self.random.choice([{"minutes": 2}, {"minutes": 2}, {"days": 8}]))
        self.runtime.tick(concurrency=1)

    def settle(self):
        """An operator looks each doubt up in the bank's log."""
        for request in self.runtime.inbox(OPS, kind="resolution"):
            call = self.runtime.get(request.case_id).results["task"].value.id
            receipt = next((each.receipt for each in self.record.payments if each.call == call), None)
            self.tally["settled"] += 1
            self.runtime.resolve(request.id, performed=bool(receipt), value=receipt, by=OPS, reason="The bank's log.")
