"""An accepted order is no success until the bank has paid it. A confirmation is never lost, and counts once."""

from collections import Counter

from tests.simulation.checker.history import require
from tests.simulation.terms import SYSTEMS


def check(history):
    for op in history.of("op", action="confirm", outcome="acknowledged"):
        require("bank" in SYSTEMS.get(op.by, ()), "unauthorised", f"{op} was accepted")
    for seen in history.of("seen") if history.shape.process.confirmation else ():
        if "receipt" in seen.view["results"]:
            paid = [each for each in history.of("settled", case=seen.case, performed=True) if each.n < seen.n]
            require(paid, "unconfirmed", f"{seen.case} has a receipt, and the bank has paid nothing")
    for trail in history.of("trail"):
        said = Counter((e["data"]["claim"], e["data"]["performed"]) for e in trail.events if e["kind"] == "confirmed")
        require(max(said.values(), default=1) == 1, "counted twice", f"{trail.case} has the confirmations {said}")
        for op in history.acknowledged(trail.case, "confirm"):
            is_kept = any(performed == op.given["performed"] for _, performed in said)
            require(is_kept, "lost", f"{op} is not in the audit")
