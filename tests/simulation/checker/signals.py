"""A signal comes from its role, is never lost, counts once, and is read at the gate."""

from tests.simulation.checker.history import require
from tests.simulation.terms import SYSTEMS


def check(history):
    for op in history.of("op", action="signal", outcome="acknowledged"):
        require("warehouse" in SYSTEMS.get(op.by, ()), "unauthorised", f"{op} was accepted")
    for sent in history.of("sent") if history.shape.process.signal else ():
        require(_was_allowed(history, sent), "undelivered", f"the bank got {sent}, and no complete delivery stood")
    for rested in history.of("rested"):
        came = [op for op in history.acknowledged(rested.case, "signal") if op.n < rested.n]
        require("signal" not in rested.awaits or not came, "lost", f"{rested} waits for a signal after {came}")
    for trail in history.of("trail"):
        counted = sum(each["kind"] == "signalled" for each in trail.events)
        least, most = (_numbers(ops(trail.case, "signal")) for ops in (history.acknowledged, history.acts))
        require(counted >= len(least), "lost", f"{trail.case} has {counted} of the deliveries {least}")
        require(counted <= len(most), "counted twice", f"{trail.case} has {counted} for the deliveries {most}")


def _numbers(ops):
    return {op.given["number"] for op in ops}


def _was_allowed(history, sent):
    """Whether a complete delivery came that no incomplete one had certainly replaced."""
    came = [op for op in history.acts(sent.case, "signal") if op.n < sent.n]
    # A resend does not go through the gate again, so a later delivery cannot stop it.
    gate = 0 if history.shape.pay.idempotent else history.decided(sent).n
    known = [op for op in came if op.outcome == "acknowledged" and op.ended < gate]
    incomplete = [op for op in came if not op.given["is_complete"]]
    replaced = set()
    if any(op in known for op in incomplete):
        replaced = _numbers(op for op in known if op.ended < incomplete[0].n)
    return bool(_numbers(op for op in came if op.given["is_complete"]) - replaced)
