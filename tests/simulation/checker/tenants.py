"""To anyone of another tenant, or of none, a case does not exist."""

from tests.simulation.checker.history import require
from tests.simulation.terms import OUTSIDER


def check(history):
    for op in history.of("op", action="cross"):
        require(op.outcome == "NotFound", "crossed", f"someone of another tenant was told more than NotFound: {op}")
    for listed in history.of("listed"):
        others = [case for case in listed.cases if history.filed(case).tenant != listed.tenant]
        require(not others, "crossed", f"{listed.tenant} found {others}")
    for trail in history.of("trail"):
        left = [each["kind"] for each in trail.events if each["actor"] == OUTSIDER]
        require(not left, "crossed", f"someone of another tenant left {left} in {trail.case}")
