"""What the run of payments must keep. Like the checker, it imports nothing from Firmloop."""

from benchmarks.chaos.checker import Promise
from benchmarks.chaos.promises import deploys, payments, refusals, waiting

PROMISES: dict[str, Promise] = {
    "No effect doubled": payments.not_doubled,
    "No effect unapproved": payments.not_unapproved,
    "No acknowledged answer lost": payments.no_answer_lost,
    "No recorded answer asked for again": payments.not_asked_again,
    "Older code never overrules newer code": deploys.not_overruled,
    "Nothing waits unseen": waiting.finishes_or_is_seen,
    "A refused call changes nothing": refusals.change_nothing,
}
