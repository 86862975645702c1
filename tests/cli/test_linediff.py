import pytest
from hypothesis import given
from hypothesis import strategies as st

from firmloop.presentation.linediff import unified

LINES = st.lists(st.sampled_from("abcdefghij"), max_size=30)


def patched(old, diff):
    new, at = [], 0
    for line in diff:
        if line.startswith("@@"):
            start = int(line.split()[1].split(",")[0][1:]) - 1
            new, at = new + old[at:start], start
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[at:]


@given(LINES, LINES)
def test_the_diff_holds_every_change(old, new):
    diff = list(unified(old, new))
    assert patched(old, diff) == new
    assert bool(diff) == (old != new)


def test_a_long_text_with_many_changes_shows_only_those():
    old = [f"line {at}" for at in range(30_000)]
    new = [line if at % 3 else "gone" for at, line in enumerate(old)]
    diff = list(unified(old, new))
    assert patched(old, diff) == new
    assert sum(line.startswith("-") for line in diff) == 10_000


def test_lines_far_from_a_change_are_left_out():
    old = [str(at) for at in range(1000)]
    assert list(unified(old, [*old, "new"])) == ["@@ -998,3 +998,4 @@", " 997", " 998", " 999", "+new"]


@pytest.mark.parametrize("lengths", [(130_000, 105_000), (95_000, 130_000)])
def test_texts_too_different_to_compare_whole_still_show_every_change(lengths):
    old, new = (
        [f"{side} {at}" if at % 9 else "" for at in range(size)] for side, size in zip("ab", lengths, strict=True)
    )
    assert patched(old, unified(old, new)) == new
