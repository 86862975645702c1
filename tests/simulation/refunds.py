"""The simulation of a `Domain` of any shape, with the moves that only it has."""

from tests.simulation import checker, domains
from tests.simulation.simulation import Simulation
from tests.simulation.terms import REQUESTER


class Refunds(Simulation):
    checks = checker.FOR_REFUNDS

    def build(self, worker):
        return domains.build(self.shape, self.world, worker)

    def help(self, case, view):
        if view.status == "waiting" and not view.pending:
            self.send(case)
            return
        super().help(case, view)
        if not view.pending and self.people.get(view.id).status in ("blocked", "rejected") and "refund" in view.results:
            self.revise(case, by="fay")

    def edit(self, case=0, by="sam", cents=100, **how):
        refund = self.people.write_refund(by, cents)
        act = {"action": "edit", "result": "refund", "value": refund, "reason": "by hand"}
        self.act(case, by, act, mark=refund["note"], **how)

    def change_method(self, case=0, method="voucher", **how):
        self.act(case, REQUESTER, {"action": "edit", "result": "method", "value": method, "reason": "oops"}, **how)

    def revise(self, case=0, by="olga", **how):
        reason = f"reason{next(self.world.serial)}"
        self.act(case, by, {"action": "revise", "result": "refund", "reason": reason}, mark=reason, **how)

    def send(self, case=0, by=REQUESTER, **how):
        text = f"yes, approve it {next(self.world.serial)}"
        self.act(case, by, {"action": "send", "text": text}, mark=text, **how)
