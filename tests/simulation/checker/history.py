"""The journal, and the questions that several checks put to it."""

from collections import defaultdict

from tests.simulation.terms import KEYS_KEPT, LEASE

ANSWERS = ("approve", "reject", "request_changes", "answer", "resolve")
COMMANDS = (*ANSWERS, "start", "edit", "revise", "send", "retry", "cancel")
MAY_HAVE_COUNTED = ("acknowledged", "crashed", "StoreError", None)
"""Only a refusal says for certain that a call did not count."""


class Broken(AssertionError):
    def __init__(self, promise, detail):
        super().__init__(f"{promise}: {detail}")
        self.promise = promise


def require(holds, promise, detail):
    if not holds:
        raise Broken(promise, detail)


class History:
    def __init__(self, shape, journal):
        self.shape, self.journal = shape, journal
        self._by_kind = defaultdict(list)
        for entry in journal:
            self._by_kind[entry.kind].append(entry)

    def of(self, kind, **fields):
        return [each for each in self._by_kind[kind] if fields.items() <= vars(each).items()]

    def acts(self, case, *actions, outcomes=MAY_HAVE_COUNTED):
        return [op for op in self._by_kind["op"] if op.case == case and op.action in actions and op.outcome in outcomes]

    def acknowledged(self, case, *actions):
        return self.acts(case, *actions, outcomes=["acknowledged"])

    def code(self, entry):
        """The version of the code that made this call."""
        return self.journal[entry.op].code

    def filed(self, case):
        """The entry with a case's tenant and parent."""
        return self.of("filed", case=case)[0]

    def is_returned(self, landed, before=float("inf")):
        return any(each.n < before for each in self.of("settled", receipt=landed.receipt, performed=False))

    def timely_orders(self):
        return [each for each in self.of("landed") if not self.is_late(each.sent)]

    def decided(self, sent):
        """The last that the world saw of the worker before it entered the effect. Its claim came later."""
        seen = (each for each in reversed(self.journal[: sent.call]) if each.op == sent.op and each.kind == "read")
        return next(seen, self.journal[sent.op])

    def is_late(self, sent):
        """Whether a call left its tool so late that only the receiver could have stopped it."""
        call, stall = self.journal[sent.call], self.journal[sent.call + 1]
        if stall.kind == "freeze":
            return sent.at - self.decided(sent).at >= LEASE
        if stall.kind != "hang":
            return False
        # A hung call's worker lives and says so, unless it freezes too. So only a person may give up on the call.
        froze = [each for each in self.of("freeze", worker=stall.worker) if call.n < each.n < sent.n]
        answers = [op for op in self.acts(sent.case, "resolve") if call.n < op.n < sent.n]
        key_is_forgotten = sent.dedupes and sent.at - call.at >= KEYS_KEPT
        return bool(froze) or any(not op.given["performed"] for op in answers) or key_is_forgotten
