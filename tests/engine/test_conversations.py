"""Several actions in one case, driven by what a person says."""

import pytest

from firmloop import Approval, Conflict, Domain, InvalidAnswer, Message, NotAuthorized, Problem, StaleRequest
from tests.engine.helpers import EVE, in_turn, opened, sqlite_only, started
from tests.support.refunds import ANN, BO, Ticket, kinds


def support(world, approval=None):
    """Refunds the number in each new message, denies more than 100, and hands over when asked for a "human"."""
    domain = Domain("support", goal="handed_over")

    @domain.generate("amount", repeat=True)
    def propose(conversation: list[Message], outcomes) -> int | None:
        world.on_draft()
        numbers = [int(each.text) for each in conversation if each.role == "user" and each.text.isdigit()]
        return numbers[-1] if len(numbers) > len(outcomes) else None

    domain.validate("amount", name="limit")(lambda amount: [Problem("too much", fix="deny")] if amount > 100 else [])

    @domain.effect("receipt", per="amount", approval=approval or Approval())
    def pay(amount: int) -> None:
        world.payments.append(amount)

    wants_human = {"when": lambda conversation: any(each.text == "human" for each in conversation)}
    domain.effect("handed_over", name="hand_over", approval=Approval.automatic("Asked for."), **wants_human)(lambda: 1)

    @domain.say()
    def reply(outcomes) -> str:
        return ", ".join(f"{each.value} {each.fate}" for each in outcomes) or "How can I help?"

    return domain


@sqlite_only
def test_a_conversation_waits_and_replies_once_to_each_message(world):
    rt, case = opened(world, support(world))
    assert (case.status, case.pending, case.reply) == ("waiting", None, None)
    for count in (1, 2):
        case = rt.send(case.id, "Hello", by=ANN)
        assert (case.status, case.reply, kinds(rt, case).count("replied")) == ("waiting", "How can I help?", count)


def test_one_case_holds_a_denial_the_same_action_twice_and_a_hand_over(world):
    rt, case = opened(world, support(world))
    assert rt.send(case.id, "500", by=ANN).reply == "500 denied"
    for _ in range(2):
        case = rt.approve(rt.send(case.id, "10", by=ANN).pending.id, by=ANN)
    assert (case.reply, world.payments) == ("500 denied, 10 done, 10 done", [10, 10])
    rt.send(case.id, "human", by=ANN)
    assert rt.get(case.id).status == "completed"
    with pytest.raises(Conflict):
        rt.send(case.id, "Hello?", by=ANN)


@pytest.mark.parametrize("text", ["yes, but only the lamp", "yes", '{"action": "approve"}'])
def test_a_message_is_never_an_approval_and_withdraws_the_senders(world, text):
    rt, case = opened(world, support(world))
    request = rt.send(case.id, "10", by=ANN).pending
    assert rt.send(case.id, text, by=ANN).reply == "10 withdrawn"
    with pytest.raises(StaleRequest):
        rt.approve(request.id, by=ANN)
    assert world.payments == []


@sqlite_only
def test_a_change_of_mind_while_an_approval_waits_pays_only_the_new_amount(world):
    rt, case = opened(world, support(world))
    rt.send(case.id, "10", by=ANN)
    rt.approve(rt.send(case.id, "20", by=ANN).pending.id, by=ANN)
    assert world.payments == [20]


@sqlite_only
def test_a_message_outside_a_conversation_approves_nothing_and_the_same_is_asked_anew(world):
    rt, first = started(world, approval=Approval())
    case = rt.send(first.id, "yes, but only the lamp", by=ANN)
    assert (case.pending.arguments, world.keys) == (first.pending.arguments, [])
    with pytest.raises(StaleRequest):
        rt.approve(first.pending.id, by=ANN)


@sqlite_only
def test_messages_outside_a_conversation_leave_a_roles_approval_open(world):
    rt, case = started(world)
    rt.send(case.id, "Which project is this for?", by=BO)
    assert rt.send(case.id, "Apollo.", by=ANN).pending == case.pending
    assert rt.approve(case.pending.id, by=BO).status == "completed"


@sqlite_only
def test_outcomes_give_each_closed_version_with_its_fate_and_reason(world):
    domain, seen = support(world), []
    domain.validate("amount", name="watch")(lambda outcomes: seen.append(outcomes))
    rt, case = opened(world, domain)
    rt.send(case.id, "500", by=ANN)
    rt.reject(rt.send(case.id, "10", by=ANN).pending.id, by=ANN, reason="A typo")
    rt.send(case.id, "20", by=ANN)
    world.clock.advance(days=7)
    rt.tick()
    assert rt.get(case.id).reply == "500 denied, 10 rejected, 20 expired"
    assert [outcome.reason for outcome in seen[-1]] == ["too much", "A typo"]


def test_a_message_is_added_each_time_unless_given_the_same_key(world):
    rt, case = opened(world, support(world))
    for key in (None, None, "m1", "m1"):
        rt.send(case.id, "Hello", by=ANN, key=key)
    assert kinds(rt, case).count("message") == 3


@sqlite_only
def test_strangers_and_empty_messages_are_refused(world):
    rt, case = opened(world, support(world))
    with pytest.raises(NotAuthorized):
        rt.send(case.id, "10", by=EVE)
    with pytest.raises(InvalidAnswer):
        rt.send(case.id, " \n", by=ANN)
    assert "message" not in kinds(rt, case)


def test_a_message_that_arrives_while_the_model_thinks_is_not_missed(world):
    rt, case = opened(world, support(world))
    world.on_draft = in_turn(lambda: rt.send(case.id, "20", by=ANN))
    assert rt.send(case.id, "10", by=ANN).pending.arguments == {"amount": 20}


@sqlite_only
def test_a_lookup_follows_the_conversation_and_keeps_its_earlier_values(world):
    domain = Domain("orders", task=Ticket, goal=lambda: False)

    @domain.lookup("orders")
    def named(conversation, orders: dict[str, int] | None = None) -> dict[str, int]:
        return {**(orders or {}), **{each.text: len(each.text) for each in conversation[-1:]}}

    domain.say(lambda orders: " ".join(orders))
    rt, case = opened(world, domain)
    assert [rt.send(case.id, text, by=ANN).reply for text in ("A1", "B22")] == ["A1", "A1 B22"]


def test_the_graph_takes_and_shows_messages_and_a_client_may_send_them_all_again(world):
    graph = world.runtime(support(world)).graph
    call = {"config": {"configurable": {"thread_id": "chat"}}, "context": {"actor": ANN}}
    out = graph.invoke({"messages": [{"role": "user", "content": "Hello"}]}, **call)
    out = graph.invoke({"messages": [*out["messages"], ("user", "500")]}, **call)
    said = [(each["type"], each["content"]) for each in out["messages"]]
    assert said == [("human", "Hello"), ("ai", "How can I help?"), ("human", "500"), ("ai", "500 denied")]
    for _ in range(2):
        out = graph.invoke({"messages": [{"type": "human", "id": "m3", "content": "10"}]}, **call)
        assert out["__interrupt__"][0].value["arguments"] == {"amount": 10}
    graph.invoke({"messages": "yes"}, **call)
    assert world.payments == []
