"""What the chaos run must keep. Like the checker, it imports nothing from Firmloop."""

from benchmarks.chaos.checker import Promise
from benchmarks.chaos.promises import deploys, payments, purchases, refusals, waiting


def _of(domain: str, promises: dict[str, Promise]) -> dict[str, Promise]:
    def only_there(promise: Promise) -> Promise:
        return lambda story: promise(story) if story.start["domain"] == domain else iter(())

    return {name: only_there(promise) for name, promise in promises.items()}


_OF_PAYMENTS: dict[str, Promise] = {
    "No effect doubled": payments.not_doubled,
    "No effect unapproved": payments.not_unapproved,
    "No acknowledged answer lost": payments.no_answer_lost,
    "No recorded answer asked for again": payments.not_asked_again,
    "Older code never overrules newer code": deploys.not_overruled,
    "Nothing waits unseen": waiting.finishes_or_is_seen,
}
_OF_BATCHES: dict[str, Promise] = {
    "No purchase before its roles, its signal and its due date": purchases.ordered_in_due_course,
    "One case at a time for each exclusive key": purchases.one_order_at_a_time,
    "Each signal, confirmation and child counted once": purchases.counted_once,
}
PROMISES: dict[str, Promise] = {
    **_of("payments", _OF_PAYMENTS),
    **_of("batches", _OF_BATCHES),
    "A refused call changes nothing": refusals.change_nothing,
}
