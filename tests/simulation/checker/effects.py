"""An effect is never repeated blindly, and never overdraws a budget."""

from collections import defaultdict

from tests.simulation.checker.history import require


def check(history):
    for landed in history.of("landed"):
        _once(history, landed.sent)
    _affordable(history)


def slot(history, sent):
    """What may happen only once, unless someone asks for a revision."""
    if sent.tool == "undo" or (sent.tool == "pay" and history.shape.converses):
        return sent.case, sent.tool, sent.key
    return sent.case, sent.tool


def timely(history, wanted):
    return [
        each for each in history.of("landed") if slot(history, each.sent) == wanted and not history.is_late(each.sent)
    ]


def _once(history, sent):
    same, revisions = timely(history, slot(history, sent)), len(history.acts(sent.case, "revise"))
    require(len({each.sent.key for each in same}) == len(same), "doubled", f"one key landed twice: {same}")
    require(history.shape.reconsiders or len(same) <= 1 + revisions, "doubled", f"all of these landed: {same}")
    op = history.journal[sent.op]
    if sent.mood is None and op.outcome not in (None, "crashed") and op.ended > sent.n:
        after = [each.sent for each in history.of("landed") if each.sent.op > op.ended]
        later = [each for each in after if slot(history, each) == slot(history, sent)]
        later = [each for each in later if each.key == sent.key or not (revisions or history.shape.reconsiders)]
        require(not later, "doubled", f"the bank had confirmed {sent}, and yet {later}")


def _affordable(history):
    shape, spent = history.shape, defaultdict(int)
    for each in history.of("landed"):
        if each.sent.tool == "pay" and not history.is_late(each.sent):
            raised = [op for op in history.acts(each.sent.case, "retry") if op.given and op.n < each.n]
            spent[each.sent.case] += 0 if raised else each.sent.arguments["refund"]["cents"]
    for amounts, limit in ((spent.values(), shape.spend), ([sum(spent.values())], shape.shared_spend)):
        require(limit is None or max(amounts, default=0) <= limit, "overspent", f"{dict(spent)} of {limit}")
