"""Nothing waits unseen. Left to its workers, a case ends, or someone can see that it waits for them."""

from tests.simulation.checker.history import require
from tests.simulation.terms import REQUESTER


def check(history):
    for rested in history.of("rested"):
        require(not rested.is_busy, "stranded", f"no worker moves {rested}")
        if rested.kind_asked:
            require(rested.inboxes, "stranded", f"its Request is in nobody's inbox: {rested}")
        elif rested.awaits:
            require(REQUESTER in rested.listed_for, "stranded", f"its requester cannot find it: {rested}")
        elif rested.status == "waiting":
            has_the_word = history.shape.converses and REQUESTER in rested.listed_for
            require(has_the_word, "stranded", f"it waits for nobody: {rested}")
        elif rested.status in ("blocked", "failed"):
            require(rested.reason, "stranded", f"it does not say why: {rested}")
            require("olga" in rested.listed_for, "stranded", f"no operator can find it: {rested}")
