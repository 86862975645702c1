"""A unified diff in time that grows with the text. Alone, difflib takes minutes on long texts with many changes."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from itertools import pairwise

_LONGEST_SEARCHED = 200


def unified(old: list[str], new: list[str]) -> Iterator[str]:
    for hunk in _Anchored(old, new).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield f"@@ -{old_start + 1},{old_end - old_start} +{new_start + 1},{new_end - new_start} @@"
        for tag, old_from, old_to, new_from, new_to in hunk:
            yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_from:old_to])
            yield from () if tag == "equal" else (f"+{line}" for line in new[new_from:new_to])


class _Anchored(SequenceMatcher[str]):
    """Matches the lines that each side has once, and leaves only the short gaps between them to difflib."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(None, old, new)
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        end, blocks = (len(self._old), len(self._new)), [Match(0, 0, 0)]
        for (a, b), stop in pairwise([(0, 0), *_anchors(self._old, self._new), end]):
            for at, to, size in _matches(self._old[a : stop[0]], self._new[b : stop[1]]):
                last = blocks[-1]
                if (last.a + last.size, last.b + last.size) == (a + at, b + to):
                    blocks[-1] = Match(last.a, last.b, last.size + size)
                elif size:
                    blocks.append(Match(a + at, b + to, size))
        return [*blocks, Match(*end, 0)]


def _matches(old: list[str], new: list[str]) -> list[tuple[int, int, int]]:
    head = _common_start(old, new)
    tail = _common_start(old[head:][::-1], new[head:][::-1])
    left, right = old[head : len(old) - tail], new[head : len(new) - tail]
    searched = left and right and max(len(left), len(right)) <= _LONGEST_SEARCHED
    middle = SequenceMatcher(None, left, right).get_matching_blocks() if searched else []
    shifted = [(head + a, head + b, size) for a, b, size in middle]
    return [(0, 0, head), *shifted, (len(old) - tail, len(new) - tail, tail)]


def _common_start(old: list[str], new: list[str]) -> int:
    differing = (at for at, (left, right) in enumerate(zip(old, new, strict=False)) if left != right)
    return next(differing, min(len(old), len(new)))


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The places of the most lines that each side has once, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    ends: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((at, places[line]) for at, line in enumerate(old) if line in places):
        length = bisect(ends, pair[1], key=lambda end: end[1])
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    while chain and (earlier := previous[chain[-1]]):
        chain.append(earlier)
    return chain[::-1]
