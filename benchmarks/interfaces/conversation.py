"""A long conversation: its last turns against its first."""

from statistics import median

from benchmarks.harness import compared, figure, require, stored_bytes, table, timed
from benchmarks.interfaces.domains import JOB
from benchmarks.peers.with_firmloop import AUTHOR
from firmloop import Budget, Domain, Message, Runtime

METHOD = """
    Each turn is a message and a reply of about 200 bytes each. The function that replies takes the whole conversation,
    as one that prompts a model would. Times are the medians of the first and the last twentieth of the turns."""
_CONFIG = {"configurable": {"thread_id": "talk"}}
chat = Domain("chat", goal=lambda: False, budget=Budget(steps=None, model_calls=None))


@chat.say()
def reply(conversation: list[Message]) -> str:
    return f"{len(conversation)} messages, and backwards: {conversation[-1].text[::-1]}"


def by_runtime(rt, text):
    return rt.send("talk", text, AUTHOR).reply


def by_graph(rt, text):
    return rt.graph.invoke({"messages": [text]}, _CONFIG, context={"actor": AUTHOR})["messages"][-1]["content"]


def talk(bench, kind, send, turns):
    with bench.store(kind) as store, Runtime(chat, store=store) as rt:
        rt.start({}, AUTHOR, case_id="talk")
        times, empty = [], stored_bytes(rt)
        for turn in range(turns):
            seconds, said = timed(send, rt, text := JOB.document("talk", turn).text[:200])
            require(said == f"{2 * turn + 1} messages, and backwards: {text[::-1]}", f"Turn {turn} got another reply.")
            times.append(seconds)
        few, grown = max(turns // 20, 1), stored_bytes(rt) - empty
    return [*compared(median(times[:few]), median(times[-few:])), figure(sum(times)), figure(grown / turns / 1000)]


def tables(options, bench):
    ways = {"`Runtime`": by_runtime, "The graph": by_graph}
    rows = [[way, kind, *talk(bench, kind, ways[way], options.turns)] for way in ways for kind in bench.stores]
    columns = ["Interface", "Store", "First turns, ms", "Last turns, ms", "Ratio", "In all, s", "KB stored a turn"]
    yield table(f"A conversation of {options.turns:,} turns", METHOD, columns, rows)
