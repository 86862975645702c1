"""Lists over many cases, with a filter that nearly all of them match and with one that few do."""

from datetime import UTC, datetime, timedelta
from functools import partial

from benchmarks.harness import compared, in_turns, require, table, timed
from benchmarks.scale.parked import copy_original
from firmloop import Actor, Approval, Domain, Runtime

METHOD = """
    Half of the cases wait for an approval and half have paid. They are copies, made in SQL, of two real cases. The rare
    ones are real, and are the oldest, so that a scan from the newest would reach them last. Each call gives a full page
    of 20. Times are medians, in ms."""
PAGE = 20
CLERK, FINANCE, DIRECTOR = Actor("ann"), Actor("bo", {"finance"}), Actor("dee", {"finance", "director"})
AUDITOR = Actor("al", {"auditor"})
COMMON, RARE = {"vendor": "Initech", "amount": 100}, {"vendor": "Hooli", "amount": 5000}


def invoices(name):
    described = {
        "title": lambda task: f"Invoice from {task['vendor']}",
        "labels": lambda task: {"vendor": task["vendor"]},
    }
    domain = Domain(name, goal="receipt", readers="auditor", **described)
    domain.effect("receipt", name="pay", approval=Approval(role="finance"), cost=lambda task: task["amount"])(
        lambda task: "paid"
    )
    return domain


def fill(rt, clock, count):
    for _ in range(PAGE):
        start = partial(rt.start, RARE, Actor("zoe"), domain="gifts")
        start()
        rt.approve(start().pending.id, DIRECTOR)
        rt.reject(start().pending.id, DIRECTOR)
    clock[0] += timedelta(days=1)
    rt.start(COMMON, CLERK, case_id="waiting-original", domain="invoices")
    rt.approve(rt.start(COMMON, CLERK, case_id="paid-original", domain="invoices").pending.id, FINANCE)
    for original in ("waiting-original", "paid-original"):
        copy_original(rt.ledger.database, max(count // 2, PAGE), original)


def lists(rt, began):
    """Each list's name, its call, and its common and rare filters."""
    cases, own = partial(rt.cases, limit=PAGE), partial(rt.cases, limit=PAGE, by=FINANCE)
    inbox, effects = partial(rt.inbox, FINANCE, PAGE), partial(rt.effects, limit=PAGE, by=AUDITOR)
    labels = {"labels": {"vendor": "Initech"}}, {"labels": {"vendor": "Hooli"}}
    words, domains = (
        ({"search": "invoice init"}, {"search": "invoice hoo"}),
        ({"domain": "invoices"}, {"domain": "gifts"}),
    )
    statuses = {"status": "completed"}, {"status": "rejected"}
    dates = {"since": began}, {"until": began + timedelta(hours=1)}
    shared = {"a label": labels, "two words": words, "domain": domains, "date": dates}
    return [
        ("Cases by status", cases, *statuses),
        ("An approver's cases by status", own, *statuses),
        *((f"An approver's cases by {name}", own, *filters) for name, filters in shared.items()),
        *((f"An inbox by {name}", inbox, *filters) for name, filters in shared.items()),
        *((f"An auditor's effects by {name}", effects, *filters) for name, filters in shared.items()),
        ("An auditor's effects by approver", effects, {"approved_by": "bo"}, {"approved_by": "dee"}),
        ("An auditor's effects by cost", effects, {"min_cost": 50}, {"min_cost": 1000}),
    ]


def page(call, filters):
    seconds, found = timed(call, **filters)
    require(len(found) == PAGE, f"A page of {filters} held {len(found)} items.")
    return seconds


def rows(options, kind, url):
    began = datetime.now(UTC)
    clock = [began]
    with Runtime(invoices("invoices"), invoices("gifts"), store=url, clock=lambda: clock[0]) as rt:
        fill(rt, clock, options.parked)
        for name, call, *filters in lists(rt, began):
            yield [kind, name, *compared(*in_turns(partial(page, call), filters, options.repeats))]


def tables(options, bench):
    found = []
    for kind in bench.stores:
        with bench.store(kind) as url:
            found += rows(options, kind, url)
    yield table(f"Finding among {options.parked:,} cases", METHOD, ["Store", "List", "Common", "Rare", "Ratio"], found)
