"""Everything outside the loop: a shop, a model and a bank. Each writes what it sees to the journal.

Each takes a `call`, which is the journal's entry for a worker entering a tool.
"""

from collections import deque
from datetime import UTC, datetime, timedelta
from itertools import count
from types import SimpleNamespace

from firmloop import Changed, NotPerformed, Pending
from firmloop.testing import Clock
from tests.simulation.terms import EXPIRES, KEYS_KEPT, MINUTE

START = datetime(2030, 1, 1, tzinfo=UTC)
SLOWEST = 4 * MINUTE
MOODS = {
    "bank": ("loses_reply", "loses_request", "slow", "declines", "declines_for_good", "changed", "garbles"),
    "model": ("too_much", "small", "raises", "garbage", "nothing", "repeats"),
    "chooser": ("last", "effect", "complete", "garbage", "raises"),
    "shop": ("down",),
    "statement": ("down",),
}
"""The ways in which each part can misbehave, for one call."""


class World:
    def __init__(self, settles_later=False):
        """With `settles_later`, what lands at the bank is an order, which it then pays or returns."""
        self._settles_later, self.outcomes = settles_later, {}
        self.clock, self.journal, self.serial = Clock(START), [], count(1)
        self.paid, self.account, self.flagged = 500, "A", False
        self.moods = {part: deque() for part in MOODS}
        self.running_code = None
        """The code of the worker that ran last."""
        self.landed, self.in_flight, self._last_draft = [], [], None

    @property
    def now(self):
        return round((self.clock() - START).total_seconds())

    def note(self, kind, op=None, **facts):
        self.journal.append(SimpleNamespace(n=len(self.journal), at=self.now, kind=kind, op=op, **facts))
        return self.journal[-1]

    def begin(self, action, code, case=None, by=None, request=None, given=None, mark=None):
        """Note an operation: one call to a worker with this version of the code. Its outcome is filled in later."""
        about = {"case": case, "action": action, "by": by, "given": given, "mark": mark}
        return self.note("op", **about, code=code, outcome=None, ended=None, request=request)

    def mood(self, part):
        return self.moods[part].popleft() if self.moods[part] else None

    def calm_down(self):
        self.paid, self.flagged = 10_000, False
        for moods in self.moods.values():
            moods.clear()

    def pass_time(self, seconds):
        end = self.now + seconds
        while self.in_flight and (due := self.in_flight[0].at + SLOWEST) <= end:
            self.clock.advance(seconds=due - self.now)
            self._land(self.in_flight.pop(0))
        self.clock.advance(seconds=end - self.now)

    def read(self, call, what):
        if self.mood("shop"):
            raise ConnectionError("the shop is down")
        value = {"paid": self.paid, "account": self.account} if what == "order" else self.flagged
        return self.note("read", call.op, case=call.case, what=what, value=value).value

    def judge(self, call, about=None, lineage=None, cents=100):
        """A refund whose note no other answer has, so that it can be followed wherever it goes."""
        mood, note = self.mood("model"), f"{lineage + '>' if lineage else ''}model{next(self.serial)}"
        answer = {"cents": {"too_much": 9_000, "small": 20}.get(mood, cents), "note": note}
        if mood == "repeats" and not lineage:
            answer = self._last_draft or answer
        self._last_draft = self._last_draft if lineage else answer
        self.note(
            "asked", call.op, case=call.case, tool=call.tool, about=about, note=None if mood == "repeats" else note
        )
        if mood == "raises":
            raise TimeoutError("the model is overloaded")
        return {"garbage": {"cents": "lots"}, "nothing": None}.get(mood, answer)

    def choose(self, allowed):
        mood = self.mood("chooser")
        if mood == "raises":
            raise TimeoutError("the chooser is overloaded")
        picks = {"last": allowed[-1], "effect": "pay", "complete": "complete", "garbage": {"pay": "everyone"}}
        return picks.get(mood) or min(allowed, key=lambda name: (name != "complete", name == "reply"))

    def send(self, call, arguments, key, terms):
        """Code passes its key on only for what its terms need: to stop a repeat, or to be found on the statement."""
        mood, about = self.mood("bank"), {"call": call.n, "case": call.case, "tool": call.tool}
        uses = {"dedupes": terms.idempotent, "on_statement": terms.reconciles}
        sent = self.note("sent", call.op, **about, arguments=arguments, key=key, **uses, mood=mood)
        if mood in ("declines", "declines_for_good"):
            raise NotPerformed("declined", retry=mood == "declines")
        if mood == "changed":
            raise Changed("the account is being updated")
        if mood == "slow":
            self.in_flight.append(sent)
        receipt = None if mood in ("slow", "loses_request") else self._land(sent)
        if mood in ("slow", "loses_request", "loses_reply"):
            raise TimeoutError("the bank did not answer")
        if mood == "garbles" and self._settles_later:  # To return anything but `Pending` would say that it is paid.
            raise ValueError("the bank's answer has no reference")
        return object() if mood == "garbles" else self._as_it_stands(receipt)

    def settle(self, landed, performed=True):
        """Pay or return an order, unless that has been done. Says whether it is paid."""
        if self._is_open(landed.receipt):
            self.outcomes[landed.receipt] = performed
            self.note("settled", case=landed.sent.case, receipt=landed.receipt, performed=performed)
        return self.outcomes.get(landed.receipt, True)

    def is_unsettled(self, key):
        is_open = any(each.sent.key == key and self._is_open(each.receipt) for each in self.landed)
        return is_open or any(each.key == key for each in self.in_flight)

    def _is_open(self, receipt):
        return self._settles_later and receipt not in self.outcomes

    def _as_it_stands(self, receipt):
        if self._is_open(receipt):
            return Pending(receipt, timedelta(seconds=EXPIRES))
        if not self.outcomes.get(receipt, True):
            raise NotPerformed("returned", retry=False)
        return receipt

    def _land(self, sent):
        earlier = self.find(sent.key, dedupes=True)
        if sent.dedupes and earlier and self.now - earlier.at < KEYS_KEPT:
            return earlier.receipt
        self.landed.append(self.note("landed", sent=sent, receipt=f"receipt{next(self.serial)}"))
        return self.landed[-1].receipt

    def find(self, key, **how_sent):
        wanted = {"key": key, **how_sent}.items()
        return next((each for each in reversed(self.landed) if wanted <= vars(each.sent).items()), None)

    def find_paid(self, key):
        paid = (each for each in reversed(self.landed) if self.outcomes.get(each.receipt, True))
        return next((each for each in paid if each.sent.key == key), None)

    def statement(self, key):
        if self.mood("statement"):
            raise ConnectionError("statements are down")
        if found := self.find(key, on_statement=True):
            return self._as_it_stands(found.receipt)
        raise NotPerformed("not on the statement")
