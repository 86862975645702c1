"""A support desk for the tests of turns. It cancels the order that a message names with "Cancel X"."""

from firmloop import Approval, Domain, Message
from tests.engine.helpers import AUTOMATIC, in_turn

SORRY = "Sorry, I cannot give you an answer right now."


def said_last(conversation):
    return [each.text for each in conversation if each.role == "user"][-1]


class Shop:
    def __init__(self, *, budget=None, **terms):
        self.cancelled, self.keys, self.queued = [], [], []
        self.on_cancel, self.on_queue, self.on_reply = in_turn(), in_turn(), in_turn()
        self.domain = domain = Domain("shop", goal="handed_over", **({"budget": budget} if budget else {}))

        @domain.effect("handed_over", approval=AUTOMATIC, hands_over=True, when=self._wants_human)
        def hand_over(key: str) -> None:
            self.keys.append(key)
            self.on_queue()
            self.queued.append(key)

        @domain.generate("order", on_request=True)
        def propose(conversation: list[Message]) -> str | None:
            return said_last(conversation).partition("Cancel ")[2] or None

        @domain.effect("receipt", per="order", **{"approval": Approval(), **terms})
        def cancel(order: str, key: str):
            self.keys.append(key)
            answer = self.on_cancel()
            self.cancelled.append(order)
            return answer or "done"

        @domain.say
        def reply(new_outcomes) -> str:
            self.on_reply()
            self.told = new_outcomes
            return ", ".join(f"{each.value or each.result} {each.fate}" for each in new_outcomes) or "How can I help?"

    @staticmethod
    def _wants_human(conversation):
        return bool(conversation) and said_last(conversation) == "human"
