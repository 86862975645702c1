"""Counting work, which unlike timing it gives the same figure on any machine."""

import cProfile
import pstats


def python_calls(module, work):
    """How many calls `work` makes to functions of this module."""
    with cProfile.Profile() as profile:
        work()
    return sum(calls for (file, *_), (_, calls, *_) in pstats.Stats(profile).stats.items() if file == module.__file__)


def counted(monkeypatch, owner, name):
    """Give a list that gets the positional arguments of each later call of a function or method."""
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or method(*given, **named))
    return calls
