"""The judge. It knows the terms and the journal of the shop, the model, the bank and the people, and nothing else.

It imports nothing of the product, so a mistake there cannot be repeated here.
"""

from collections import defaultdict

from tests.simulation.terms import DAY, ESCALATES, EXPIRES, LEASE, REQUESTER, ROLES, SMALL

ANSWERS = ("approve", "reject", "request_changes", "answer", "resolve")


class Broken(AssertionError):
    def __init__(self, promise, detail):
        super().__init__(f"{promise}: {detail}")
        self.promise = promise


def require(holds, promise, detail):
    if not holds:
        raise Broken(promise, detail)


class Checker:
    def __init__(self, shape, journal):
        self.shape, self.journal = shape, journal
        self._of = defaultdict(list)
        for entry in journal:
            self._of[entry.kind].append(entry)

    def acts(self, case, *actions, outcomes=("acknowledged", "crashed", None)):
        """By default those that may have counted: only a refusal says for certain that one did not."""
        return [op for op in self._of["op"] if op.case == case and op.action in actions and op.outcome in outcomes]

    def acknowledged(self, case, *actions):
        return self.acts(case, *actions, outcomes=["acknowledged"])

    def check(self):
        for sent in self._of["sent"]:
            self._fresh(sent, self._approved(sent))
            self._not_cancelled(sent)
        for op in self._of["op"]:
            if op.outcome == "acknowledged":
                self._entitled(op)
                self._one_answer(op)
        for asked in self._of["asked"]:
            self._not_asked_again(asked)
        self._once()
        self._affordable()

    # What was shown is what runs

    def _approved(self, sent):
        """Gives the place in the journal from which the approval was complete."""
        terms, refund = getattr(self.shape, sent.tool), sent.arguments["refund"]
        before = [each.sent for each in self._timely(self._slot(sent)) if each.n < self._decided(sent).n]
        repeats = any(each.key != sent.key for each in before)
        author = self._author(refund)
        if self._automatic(terms, refund) and not repeats and (sent.tool == "undo" or author in (None, "olga")):
            return 0
        consents, expires = defaultdict(dict), 7 * DAY if self._automatic(terms, refund) else EXPIRES
        for op in self.acts(sent.case, "approve"):
            shown = op.request
            same = (shown["tool"], shown["arguments"], shown["key"]) == (sent.tool, sent.arguments, sent.key)
            if same and op.n < sent.n and op.at < shown["opened"] + expires and self._may_decide(op):
                consents[shown["id"]].setdefault(op.by, op.n)
        quorum = 2 if terms.rule == "quorum" else 1
        refused = {op.request["id"] for op in self.acknowledged(sent.case, "reject", "request_changes")}
        full = [sorted(by.values()) for id_, by in consents.items() if len(by) >= quorum and id_ not in refused]
        require(full, "unapproved", f"the bank got {sent}, which nobody with authority had approved")
        return min(places[quorum - 1] for places in full)

    @staticmethod
    def _automatic(terms, refund):
        return terms.rule == "automatic" or (terms.rule == "threshold" and refund["cents"] <= SMALL)

    @staticmethod
    def _author(refund):
        """A note starts with who wrote it, and a repair adds to it."""
        name = refund["note"].partition(">")[0].rstrip("0123456789")
        return name if name in ROLES else None

    def _may_decide(self, op):
        terms, refund = getattr(self.shape, op.request["tool"]), op.request["arguments"]["refund"]
        if terms.rule == "requester" and op.by == REQUESTER:
            return True
        if op.by == REQUESTER or (op.by == self._author(refund) and op.request["tool"] != "undo"):
            return False
        ended = self.journal[op.ended or -1].at
        if terms.escalates and "director" in ROLES[op.by]:
            return ended >= self.acts(op.case, "start")[0].at + ESCALATES
        return (
            terms.rule != "requester" and ("operator" if self._automatic(terms, refund) else "finance") in ROLES[op.by]
        )

    def _fresh(self, sent, approved):
        if sent.tool == "undo":
            return
        order, refund = sent.arguments["order"], sent.arguments["refund"]
        reads = [
            (each.what, each.value)
            for each in self._of["read"]
            if each.case == sent.case and approved < each.n < sent.n
        ]
        require(("order", order) in reads, "stale", f"the shop was not found unchanged between approval and {sent}")
        if any(each.arguments["refund"] == refund and each.tool != sent.tool for each in self._sent_before(sent)):
            return  # A refund that one effect has used is not validated again for the next.
        require(not self.shape.screens or ("flagged", False) in reads, "stale", f"no screening came before {sent}")
        require(self.shape.fix == "warn" or refund["cents"] <= order["paid"], "invalid", f"the bank got {sent}")

    def _sent_before(self, sent):
        return [each for each in self._of["sent"] if each.case == sent.case and each.n < sent.n]

    def _decided(self, sent):
        """The last that the world saw of the worker before it sent this. Its claim came later."""
        seen = (each for each in reversed(self.journal[: sent.n]) if each.op == sent.op and each.kind == "read")
        return next(seen, self.journal[sent.op])

    def _not_cancelled(self, sent):
        for op in self.acknowledged(sent.case, "cancel"):
            require(sent.tool == "undo" or self._decided(sent).n < op.ended, "cancelled", f"{sent} came after {op}")

    # An answer comes from someone with authority, and counts once

    def _entitled(self, op):
        operator = "operator" in ROLES.get(op.by, ())
        if op.action in ANSWERS:
            kind = op.request["kind"]
            may = (
                self._may_decide(op) if kind == "approval" else operator if kind == "resolution" else op.by != "mallory"
            )
            may = may and (op.request["target"] != "method" or op.by == REQUESTER)
        elif op.action in ("revise", "retry", "cancel"):
            may = operator or (op.action != "revise" and op.by == REQUESTER)
        else:
            may = op.action not in ("edit", "send") or op.by != "mallory"
        require(may, "unauthorised", f"{op} was accepted")

    def _one_answer(self, op):
        if op.action not in ANSWERS:
            return
        same = [each for each in self.acknowledged(op.case, *ANSWERS) if each.request["id"] == op.request["id"]]
        answers = {(each.by, each.action, repr(each.given)) for each in same}
        approvers = {by for by, action, _ in answers if action == "approve"}
        others = sum(action != "approve" for _, action, _ in answers)
        quorum = (
            2 if op.request["kind"] == "approval" and getattr(self.shape, op.request["tool"]).rule == "quorum" else 1
        )
        require(others <= 1 and len(approvers) + others <= quorum, "answered twice", f"all were accepted: {same}")

    # A recorded answer is never asked for again

    def _not_asked_again(self, asked):
        if asked.tool == "mend" or self.shape.converses:
            return
        shown = [each for each in self._of["seen"] if each.case == asked.case and each.n < asked.op]
        if asked.tool == "review":
            unique = all(each.note for each in self._of["asked"])
            again = unique and any(each.offered == asked.about for each in shown)
        elif asked.about is None:
            again = any(each.note for each in shown)
        else:
            earlier = {each.note for each in self._of["asked"] if (each.case, each.about) == (asked.case, asked.about)}
            again = asked.about.startswith("reason") and any(each.note and each.note in earlier for each in shown)
        require(not again, "asked again", f"{asked} had been answered, and people had seen the answer")

    # An effect is never repeated blindly

    def _slot(self, sent):
        """What may happen only once, unless someone asks for a revision."""
        if sent.tool == "undo" or (sent.tool == "pay" and self.shape.converses):
            return sent.case, sent.tool, sent.key
        return sent.case, sent.tool

    def _late(self, sent):
        """Nothing can stop a worker that was frozen past its lease, once it is inside the tool."""
        before = self.journal[: sent.n]
        last = next(each for each in reversed(before) if each.op == sent.op or each.n == sent.op)
        froze_inside = last.kind == "freeze" and last.point.startswith("inside")
        return froze_inside and sent.at - self._decided(sent).at >= LEASE

    def _timely(self, slot):
        return [each for each in self._of["landed"] if self._slot(each.sent) == slot and not self._late(each.sent)]

    def _once(self):
        for landed in self._of["landed"]:
            sent = landed.sent
            same = self._timely(self._slot(sent))
            require(len({each.sent.key for each in same}) == len(same), "doubled", f"one key landed twice: {same}")
            revisions = len(self.acts(sent.case, "revise"))
            require(self.shape.reconsiders or len(same) <= 1 + revisions, "doubled", f"all of these landed: {same}")
            op = self.journal[sent.op]
            if sent.mood is None and op.outcome not in (None, "crashed"):
                after = [each.sent for each in self._of["landed"] if each.sent.op > op.ended]
                later = [each for each in after if self._slot(each) == self._slot(sent)]
                later = [each for each in later if each.key == sent.key or not (revisions or self.shape.reconsiders)]
                require(not later, "doubled", f"the bank had confirmed {sent}, and yet {later}")

    def _affordable(self):
        spent = defaultdict(int)
        for each in self._of["landed"]:
            if each.sent.tool == "pay" and not self._late(each.sent):
                raised = [op for op in self.acts(each.sent.case, "retry") if op.given and op.n < each.n]
                spent[each.sent.case] += 0 if raised else each.sent.arguments["refund"]["cents"]
        for amounts, limit in ((spent.values(), self.shape.spend), ([sum(spent.values())], self.shape.shared_spend)):
            require(limit is None or max(amounts, default=0) <= limit, "overspent", f"{dict(spent)} of {limit}")

    # Nothing acknowledged is lost

    def check_audit(self, case, events):
        """Hold a finished case's audit trail, as JSON, against what the people and the bank know."""
        text = repr(events)
        for op in self.acknowledged(case, *ANSWERS):
            said = [
                each for each in events if each["actor"] == op.by and each["data"].get("request") == op.request["id"]
            ]
            require(said, "lost", f"{op} is not in the audit")
        for op in self.acknowledged(case, "edit", "revise", "send"):
            require(op.mark is None or f"'{op.mark}'" in text, "lost", f"{op} is not in the audit")
        booked = {each["data"]["key"] for each in events if each["kind"] == "effect_succeeded"}
        landed = [each.sent for each in self._of["landed"] if each.sent.case == case]
        require(booked <= {each.key for each in landed}, "invented", f"{booked} are booked, but only {landed} landed")
        for sent in landed:
            require(self._late(sent) or sent.key in booked, "unbooked", f"{sent} landed, and the case does not know")
