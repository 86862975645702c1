"""Older code never overrules newer code.

A doubt that is settled on other terms than those of its send needs no check here: the bank then pays twice.
"""

from tests.simulation.checker.history import COMMANDS, require


def check(history):
    changes = [op for op in history.of("op", outcome="acknowledged") if op.action in ("deploy", "rollback")]
    for change, following in zip(changes, [*changes[1:], None], strict=True) if changes else ():
        period = range(change.n, following.n if following else len(history.journal))
        _older_code_keeps_off(history, change.code, period)
        _requests_are_replaced(history, change.code, period)


def _older_code_keeps_off(history, newest, period):
    commands = [op for op in history.of("op", outcome="acknowledged") if op.action in COMMANDS]
    # Each is a case, the code that worked on it, when that began at the earliest, and by when it was on record.
    recorded = [(op.case, op.code, op.n, op.ended) for op in commands]
    recorded += [(each.case, history.code(each), history.decided(each).n, each.n) for each in history.of("sent")]
    recorded += [(each.case, history.code(each), each.op, each.n) for each in history.of("asked")]
    entered = [(each.case, history.code(each), each.op, each.n) for each in history.of("entered")]
    taken = {}
    for case, code, began, ended in recorded:
        if code == newest and began in period and ended in period:
            taken[case] = min(ended, taken.get(case, ended))
    for case, code, began, ended in (*recorded, *entered):
        overrules = code != newest and case in taken and began > taken[case] and ended in period
        require(not overrules, "overruled", f"newer code had {case}, and yet {history.journal[ended]}")


def _requests_are_replaced(history, newest, period):
    for rested in history.of("rested", kind_asked="approval"):
        if rested.n in period:
            is_current = rested.quorum == history.shape.terms(rested.tool, newest).quorum
            require(is_current, "outdated request", f"the newest code would not ask this: {rested}")
