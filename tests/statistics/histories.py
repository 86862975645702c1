"""Refund cases that have gone every way."""

from firmloop import Approval
from tests.support.refunds import ANN, BO, OPS, Ticket


def priced(world, **options):
    return world.domain(**{"cost": lambda refund: refund.cents, **options})


def automatic_under(world, cents, **sampling):
    def rule(refund):
        return Approval.automatic("small", **sampling) if refund.cents < cents else Approval(role="finance")

    return priced(world, approval=rule)


def offer(world, rt, case_id, cents, by=ANN):
    world.drafts = [cents]
    world.clock.advance(minutes=1)
    return rt.start(Ticket(), by=by, case_id=case_id)


def every_outcome(world):
    """Each case is named after what becomes of it."""
    rt = world.runtime(priced(world))
    offer(world, rt, "expired", 15)
    world.clock.advance(days=8)
    rt.tick()
    case = offer(world, rt, "approved", 10)
    world.clock.advance(hours=2)
    rt.approve(case.pending.id, by=BO)
    rt.approve(offer(world, rt, "large", 400).pending.id, by=BO)
    rt.approve(offer(world, rt, "repaired", 999).pending.id, by=BO)  # To 20 cents, before anyone sees it.
    rt.approve(rt.edit(offer(world, rt, "edited", 12).id, "refund", {"cents": 300}, by=OPS).pending.id, by=BO)
    case = rt.request_changes(offer(world, rt, "sent-back", 13).pending.id, by=BO, reason="Too little")
    rt.approve(case.pending.id, by=BO)
    rt.reject(offer(world, rt, "rejected", 24).pending.id, by=BO, reason="Fraud")
    rt.cancel(offer(world, rt, "withdrawn", 16).id, by=ANN)
    case = offer(world, rt, "blocked-then-open", 17)
    world.paid_cents = 600
    rt.approve(case.pending.id, by=BO)
    return rt
