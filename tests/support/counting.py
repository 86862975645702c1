"""Counting work, which unlike timing it gives the same figure on any machine."""

import cProfile
import pstats


def python_calls(module, work):
    """How many calls `work` makes to functions of this module."""
    with cProfile.Profile() as profile:
        work()
    return sum(calls for (file, *_), (_, calls, *_) in pstats.Stats(profile).stats.items() if file == module.__file__)
