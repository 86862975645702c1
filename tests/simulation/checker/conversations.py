"""A customer is answered, stays who they are and can reach a person. Only their own plain yes pays a refund."""

from tests.simulation.checker.history import require
from tests.simulation.terms import REQUESTER, YESES

_LEAVES_DOUBT = ("slow", "loses_request", "loses_reply")
_ERRORS = ("the shop is down", "the model is overloaded")


def check(history):
    for sent in history.of("sent", tool="pay"):
        _confirmed(history, sent)
        _overtakes_nothing(history, sent)
    for filed in history.of("filed"):
        _same_customer(history, filed.case)
    for seen in history.of("seen"):
        require(not any(each in (seen.view["reply"] or "") for each in _ERRORS), "leaked", seen.view["reply"])
    for rested in history.of("rested"):
        _answered(history, rested)
        _handed_over(history, rested)


def _confirmed(history, sent):
    def confirmed_by(op):
        if op.action == "approve":
            return op.request
        return op.given["answers"] if isinstance(op.given, dict) and op.given["text"] in YESES else None

    own = [op for op in history.acts(sent.case, "approve", "send") if op.by == REQUESTER and op.n < sent.n]
    shown = [request for request in map(confirmed_by, own) if request and request["kind"] == "approval"]
    is_confirmed = any(sent.arguments.items() <= request["arguments"].items() for request in shown)
    require(is_confirmed, "unapproved", f"the bank got {sent}, to which the customer had not said yes")


def _overtakes_nothing(history, sent):
    """After a payment that got no answer, another comes only once somebody has tried to find out."""
    earlier = [each for each in history.of("sent", case=sent.case, tool="pay") if each.call < sent.call]
    for doubt in earlier:
        if doubt.mood in _LEAVES_DOUBT and doubt.key != sent.key and not history.is_late(doubt):
            inquiries = [*history.of("entered", case=sent.case, tool="statement"), *history.acts(sent.case, "resolve")]
            inquiries += [each for each in earlier if each.key == doubt.key and each is not doubt]
            require(any(doubt.call < each.n < sent.n for each in inquiries), "overtook", f"{sent} came after {doubt}")


def _same_customer(history, case):
    shown = [each.view["results"].get("customer") for each in history.of("seen", case=case)]
    names = {each["value"] for each in shown if each}
    names |= {each.arguments["customer"] for each in history.of("sent", case=case, tool="pay")}
    require(len(names) <= 1, "another customer", f"{case} was for all of {names}")


def _answered(history, rested):
    view = [each.view for each in history.of("seen", case=rested.case) if each.n < rested.n][-1]
    has_written = any(op.n < rested.n for op in history.acknowledged(rested.case, "send"))
    has_heard = view["reply"] or rested.kind_asked == "approval" or rested.status == "completed"
    is_excused = not has_written or any(map(_was_cut_short, _before_cancelling(history, rested)))
    require(has_heard or is_excused, "unanswered", f"the customer has heard nothing: {rested}")


def _before_cancelling(history, rested):
    """How the case stood before each cancellation that counted. One that a late answer blocks does not show as such."""
    seen = [each for each in history.of("seen", case=rested.case) if each.n < rested.n]
    shown = [each for each in seen if each.view["status"] == "cancelled"][:1]
    for cancelling in [*shown, *history.acknowledged(rested.case, "cancel")[:1]]:
        if cancelling.n < rested.n:
            yield from [each.view for each in seen if each.n < cancelling.n][-1:]


def _was_cut_short(view):
    """Cancelling stops a reply that is on its way, and withdraws a Request that stood for one. It excuses no more."""
    is_asked = view["pending"] and view["pending"]["kind"] == "approval"
    return not view["reply"] and (is_asked or view["status"] == "running" or view["wake_at"])


def _handed_over(history, rested):
    for op in history.acknowledged(rested.case, "send"):
        if op.given == "in calm" and op.n < rested.n:
            tried = any(each.n < rested.n for each in history.of("sent", case=rested.case, tool="hand_over"))
            require(tried or rested.status != "waiting", "not handed over", f"{op} led to no person")
