"""Of the cases of a tenant that share a key, one passes its gate only once the one before it is settled."""

from itertools import combinations

from tests.simulation.checker.history import require


def check(history):
    if not history.shape.process.exclusive:
        return
    for first, then in combinations(history.timely_orders(), 2):
        if _share_a_key(history, first.sent.case, then.sent.case):
            ends = history.of("settled", receipt=first.receipt) if history.shape.process.confirmation else [first]
            is_apart = ends and ends[0].n < history.decided(then.sent).n
            require(is_apart, "overlapped", f"{then} passed its gate before {first} was settled")
    for rested in history.of("rested"):
        if "exclusive" in rested.awaits:
            holders = [each.case for each in history.of("rested", round=rested.round) if _may_hold(each)]
            has_cause = any(_share_a_key(history, rested.case, holder) for holder in holders)
            require(has_cause, "stranded", f"it waits for a key that nobody holds: {rested}")


def _share_a_key(history, one, other):
    return one != other and history.filed(one).tenant == history.filed(other).tenant


def _may_hold(rested):
    return rested.kind_asked == "resolution" or bool({"confirmation", "suspension"} & {*rested.awaits})
