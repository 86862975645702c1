"""Which releases and confirmations come early or twice."""

import random
from collections.abc import Sequence
from typing import Literal

from benchmarks.expenses.submissions import Submission

Disorder = dict[str, Literal["early", "twice"]]
"""By submission."""


def pick(submissions: Sequence[Submission], kind: str, share: float, seed: int) -> Disorder:
    """Choose that share of the submissions with an event of this kind. Half of them get it early, and half twice."""
    ids = [each.id for each in submissions if each.has(kind)]
    chosen = random.Random(f"{seed} {kind}").sample(ids, round(share * len(ids)))
    return {case: "twice" if number % 2 else "early" for number, case in enumerate(chosen)}
