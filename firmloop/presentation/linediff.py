"""A unified diff of lines. RapidFuzz finds the changes, since difflib takes minutes on long texts with many."""

from collections.abc import Iterator
from difflib import Match, SequenceMatcher

from rapidfuzz.distance import Editop, Editops, Indel, Levenshtein

_PIECE = 10_000
"""The most lines for which the shortest diff is looked for. That takes time and memory in the square of this."""
_MOST_COMPARISONS = 10**10


def unified(old: list[str], new: list[str]) -> Iterator[str]:
    for hunk in _Matcher(old, new).get_grouped_opcodes():
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = hunk[0], hunk[-1]
        yield f"@@ -{old_start + 1},{old_end - old_start} +{new_start + 1},{new_end - new_start} @@"
        for tag, old_from, old_to, new_from, new_to in hunk:
            yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_from:old_to])
            yield from () if tag == "equal" else (f"+{line}" for line in new[new_from:new_to])


class _Matcher(SequenceMatcher[str]):
    """Lets difflib group RapidFuzz's matches into hunks."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        # RapidFuzz compares hashes. Numbering the lines keeps a collision from hiding a change.
        numbers = {line: number for number, line in enumerate([*old, *new])}
        self._edits = _edits([numbers[line] for line in old], [numbers[line] for line in new])

    def get_matching_blocks(self) -> list[Match]:
        return [Match(block.a, block.b, block.size) for block in self._edits.as_matching_blocks()]


def _edits(old: list[int], new: list[int]) -> Editops:
    if (longest := max(len(old), len(new))) <= _PIECE:
        return Indel.editops(old, new)
    most = _MOST_COMPARISONS // longest
    if (distance := Levenshtein.distance(old, new, score_cutoff=most, score_hint=1)) <= most:
        return Levenshtein.editops(old, new, score_hint=distance)
    # Piece by piece, the diff still holds every change, but may show lines that only moved.
    edits = (
        Editop(edit.tag, min(start, len(old)) + edit.src_pos, min(start, len(new)) + edit.dest_pos)
        for start in range(0, longest, _PIECE)
        for edit in Indel.editops(old[start : start + _PIECE], new[start : start + _PIECE])
    )
    return Editops([*edits], len(old), len(new))  # type: ignore[arg-type]
