"""Differences between two values, as an approver reads them."""

import pytest

from firmloop.cases.changes import Change, changes, excerpts


def line(sku, count=1):
    return {"sku": sku, "count": count}


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        (
            [line("A"), line("B"), line("C")],
            [line("B"), line("C", 2)],
            [("[sku=A]", line("A"), None), ("[sku=C].count", 1, 2)],
        ),
        ([line("A"), line("B")], [line("B"), line("A")], [(" (order)", ["sku=A", "sku=B"], ["sku=B", "sku=A"])]),
        ([line("A"), line("A", 2)], [line("A"), line("A", 3)], [("[1].count", 2, 3)]),
        (list("abcde"), list("bcdxe"), [("[0]", "a", None), ("[3]", None, "x")]),
        ([1, 2], [True, 2], [("[0]", 1, True)]),
        (list(range(30_000)), [*range(15_000), -1, *range(15_000, 30_000)], [("[15000]", None, -1)]),
    ],
    ids=["keys", "order", "repeated keys", "items", "types", "long"],
)
def test_lists_are_compared_by_key_or_by_item(before, after, found):
    assert changes("", before, after) == [Change(*each) for each in found]


def test_long_text_gives_each_passage_that_differs():
    before = f"DELETE FROM t WHERE id IN ({', '.join(map(str, range(3000)))})"
    after = before.replace(" 1500,", " 9500,").replace(" 2900,", "")
    first, second = excerpts(Change("sql", before, after))
    assert ("1500" in first.before, "9500" in first.after, len(first.after) < 100) == (True, True, True)
    assert ("2900" in second.before, "2899, 2901" in second.after) == (True, True)
