"""Finding Requests, cases and effects."""

import asyncio
import csv
import io
import random
from contextlib import closing
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

from firmloop import Actor, Approval, DomainError, InvalidAnswer, LimitExceeded
from firmloop.ledger import search
from firmloop.operations.csv_export import effects_csv
from tests.engine.helpers import AUTOMATIC, EVE, connect, one_driver, sqlite_only
from tests.support.invoices import invoices, submit
from tests.support.refunds import ANN, BO, CY, OPS, World

AUDITOR = Actor("al", {"auditor"})


def ids(found):
    return [getattr(each, "case_id", None) or each.id for each in found]


def test_a_title_and_labels_follow_the_results_and_go_with_erasure(world):
    rt = world.runtime(invoices(world))
    case = submit(world, rt, "c", note="Stapler")
    assert (case.title, case.labels) == ("Initech Stapler", {"vendor": "Initech", "large": "False"})
    assert [(each.title, each.case_labels) for each in rt.inbox(BO)] == [(case.title, case.labels)]

    case = rt.edit("c", "invoice", {"vendor": "Globex", "note": "Stapler"}, by=CY)
    assert rt.cases(labels={"vendor": "Initech"}) == rt.cases(search="initech") == []
    assert ids(rt.inbox(BO, labels={"Vendor": " globex", "large": False}, search="stap")) == ["c"]
    rt.approve(case.pending.id, by=BO)
    assert rt.verify() and rt.replay().ok

    rt.erase("c", by=OPS)
    assert (rt.get("c").title, rt.get("c").labels, rt.cases(search="globex")) == (None, {}, [])
    assert [(each.arguments, each.title, each.approvers) for each in rt.effects()] == [({}, None, ["bo"])]
    assert ids(rt.cases(search="ann")) == ["c"] and rt.verify()
    with connect(world.store) as database:
        assert "globex" not in str(database.execute("SELECT term FROM firmloop_terms").fetchall())
    rt.prune(timedelta(0), OPS)
    assert rt.cases(search="ann") == rt.effects() == [] and ids(rt.cases(domain="invoices")) == ["c"] and rt.verify()


@one_driver
def test_search_takes_words_as_people_type_them(world):
    rt = world.runtime(invoices(world))
    submit(world, rt, "INV-2031_a", vendor="José Müller", note="100% 東京支店")
    other = submit(world, rt, by=Actor("kim@example.com"))
    for text in ("jose", "MÜLL jos", " müller, josé ", "inv-2031", "2031", "100%", "東京", "Ann"):
        assert ids(rt.cases(search=text)) == ["INV-2031_a"], text
    for text in (other.id, other.id[:8], other.id[:20].upper(), "kim@example.com"):
        assert ids(rt.cases(search=text)) == [other.id], text
    for text in ("%", "_", "jose initech", "'; --", "\0", "\ud800"):
        assert rt.cases(search=text) == [], text
    assert rt.count_cases(search=" ") == 2
    submit(world, rt, "b", vendor="Søren O\u2019Brien", note="ŁÓDŹ Kad\u0131köy")
    for text in ("soren", "SØREN", "obrien", "o'brien", "brien", "lodz", "kadikoy"):
        assert ids(rt.cases(search=text)) == ["b"], text


@one_driver
@pytest.mark.parametrize("rare", [2000, 3])
def test_every_mix_of_filters_pages_through_what_a_scan_would_find(world, monkeypatch, rare):
    monkeypatch.setattr(search, "_RARE", rare)
    monkeypatch.setattr(search, "_FEW_KEYS", min(rare, 20))
    rt, choose = world.runtime(invoices(world)), random.Random(1).choice
    acme = [replace(each, tenant="acme") for each in (ANN, BO, AUDITOR)]
    for number in range(36):
        world.clock.advance(hours=choose([0, -1]))  # Some start at the same moment.
        by, invoice = choose([ANN, EVE, BO, acme[0]]), {"vendor": choose(["Ab", "Ac", "Bc"]), "note": f"n{number}"}
        case = submit(
            world, rt, f"c{number:02}", by, amount=choose(["0", "0.5", "999.99", "1000.00", "12000"]), **invoice
        )
        if number % 3 == 0:
            rt.approve(case.pending.id, by=replace(CY, tenant=by.tenant))
    everything = rt.cases(limit=100)
    middle = everything[18].started_at
    mixes = [
        ({}, lambda case: True),
        ({"labels": {"vendor": "Ab"}}, lambda case: case.labels["vendor"] == "Ab"),
        ({"search": "a n1"}, lambda case: (case.title[0] == "A" or case.requester == "ann") and " n1" in case.title),
        ({"search": "n", "domain": "invoices"}, lambda case: True),
        ({"domain": "other"}, lambda case: False),
        ({"since": middle, "search": "bc"}, lambda case: case.started_at >= middle and "Bc" in case.title),
        ({"until": middle}, lambda case: case.started_at < middle),
    ]

    def pages(read):
        found = []
        while page := read(found[-1] if found else None):
            found += page
        return found

    def check(by, filters, passes):
        own = [case for case in everything if passes(case) and (by is None or case.tenant == by.tenant)]
        readable = [case for case in own if by is None or by.roles or case.requester == by.name]
        for sort, step in (("newest", 1), ("oldest", -1)):
            found = pages(lambda last: rt.cases(by=by, before=last and last.id, limit=7, sort=sort, **filters))  # noqa: B023
            assert ids(found) == ids(readable)[::step]
        done = [case for case in readable if case.status == "completed"]
        assert rt.count_cases(by=by, status="completed", **filters) == rt.count_effects(by=by, **filters) == len(done)
        assert ids(pages(lambda last: rt.effects(by=by, after=last and last.id, limit=3, **filters))) == ids(done)
        large = [case for case in done if case.results["invoice"].value.amount >= 1000]
        assert ids(rt.effects(by=by, min_cost=1000, approved_by="Cy", tool="pay", **filters)) == ids(large)
        if by is not None:
            asked = [case for case in own if case.pending and case.pending.audience.admits(by)]
            by_cost = sorted(asked, key=lambda case: (case.pending.cost or 0, case.id), reverse=True)
            for sort, expected in {"urgent": asked[::-1], "newest": asked, "cost": by_cost}.items():
                assert ids(pages(lambda last: rt.inbox(by, 5, after=last, sort=sort, **filters))) == ids(expected)  # noqa: B023
            assert rt.count_inbox(by, **filters) == len(asked)

    for by in (None, BO, EVE, *acme[1:]):
        for mix in mixes:
            check(by, *mix)
    assert rt.verify()


@one_driver
def test_an_inbox_counts_only_what_still_waits_for_its_actor(world):
    rt = world.runtime(invoices(world, approval=Approval(role="finance", quorum=2)))
    rt.approve(submit(world, rt).pending.id, by=BO)
    submit(world, rt, by=CY)
    assert [rt.count_inbox(each) for each in (BO, CY, Actor("b", {"finance"}))] == [1, 1, 2]
    world.clock.advance(days=8)
    assert rt.count_inbox(BO) == 0 and rt.count_cases(overdue=True) == 2


def test_payments_to_one_vendor_above_an_amount_in_one_month_are_one_query(world):
    rt = world.runtime(invoices(world, approval=Approval(role="finance", quorum=2)))
    for days, vendor, amount in [
        (0, "Initech", "5000"),
        (31, "Initech", "1200.50"),
        (0, "Initech", "999"),
        (0, "Hooli", "2000"),
    ]:
        world.clock.advance(days=days)
        request = submit(world, rt, vendor=vendor, amount=amount).pending
        for approver in (CY, BO):
            rt.approve(request.id, by=approver)
    submit(world, rt, amount=7000)
    wanted = {"labels": {"vendor": "Initech"}, "min_cost": 1000, "since": date(2030, 2, 1), "until": date(2030, 3, 1)}
    (effect,) = rt.effects(by=AUDITOR, **wanted)
    assert (effect.tool, str(effect.cost), effect.approvers) == ("pay", "1200.50", ["bo", "cy"])
    assert effect.arguments["invoice"]["amount"] == "1200.50" and effect.at.month == 2
    assert asyncio.run(rt.aeffects(**wanted)) == [effect] and rt.effects(by=EVE) == rt.effects(approved_by=ANN) == []


@one_driver
def test_an_effect_is_listed_once_it_is_known_to_have_happened(world):
    rt = world.runtime(invoices(world))
    world.on_pay = lambda: 1 / 0
    case = rt.approve(submit(world, rt).pending.id, by=BO)
    assert rt.effects() == rt.effects(approved_by=BO) == []
    rt.resolve(case.pending.id, performed=True, by=OPS, reason="It is on the statement.")
    assert [(each.approvers, each.cost) for each in rt.effects()] == [(["bo"], 100)] and rt.verify()


@sqlite_only
@one_driver
def test_text_stays_text_in_a_csv_file(world):
    rt = world.runtime(invoices(world, approval=AUTOMATIC, title=lambda invoice: invoice.note))
    notes = ["=1+1", "+1", "-2", "@SUM(A1)", "007", "1/2", "'quoted", "\uff1d1", 'a,"b"\r\n;=c', "José"]
    for note in notes:
        submit(world, rt, by=Actor("=ann"), note=note, amount="1E+3")
    text = "".join(effects_csv(rt.iter_effects(sort="oldest")))
    rows = list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))
    assert [row["title"] for row in rows] == [*(f"'{note}" for note in notes[:-2]), *notes[-2:]]
    assert {(row["requester"], row["cost"], row["approvers"]) for row in rows} == {("'=ann", "1000", "")}


@sqlite_only
@pytest.mark.parametrize("faulty", [lambda invoice: 1 / 0, lambda invoice: [invoice]])
def test_a_faulty_title_stops_no_case_and_spares_the_labels(world, caplog, faulty):
    rt = world.runtime(invoices(world, title=faulty))
    case = submit(world, rt)
    assert (case.title, case.labels["vendor"]) == (None, "Initech") and "The title= of invoices" in caplog.text
    assert rt.approve(case.pending.id, by=BO).status == "completed"


@one_driver
def test_a_waiting_case_gets_its_labels_when_a_deploy_adds_them(world):
    case = submit(world, world.runtime(invoices(world, title=None, labels=None)))
    rt = world.runtime(invoices(world))
    rt.tick()
    assert [each.id for each in rt.inbox(BO, labels={"vendor": "Initech"})] == [case.pending.id]


@one_driver
@pytest.mark.parametrize(
    "tampering",
    [
        "DELETE FROM firmloop_terms WHERE seq = 0",
        "DELETE FROM firmloop_terms WHERE seq = (SELECT max(seq) FROM firmloop_terms)",
        "UPDATE firmloop_terms SET since = 1 WHERE seq IN (SELECT seq FROM firmloop_events WHERE kind = 'labelled')",
        "UPDATE firmloop_inbox SET hidden_from = ''",
        "UPDATE firmloop_cases SET tenant = 'acme'",
    ],
)
def test_verify_sees_a_changed_index(world, tampering):
    rt = world.runtime(invoices(world))
    rt.approve(submit(world, rt).pending.id, by=BO)
    submit(world, rt)
    with connect(world.store) as database:
        database.execute(tampering)
    assert {finding.fault for finding in rt.verify().findings} == {"index"}


@sqlite_only
@one_driver
def test_a_filter_that_cannot_be_applied_is_refused(world):
    rt = world.runtime(invoices(world))
    for filters in (
        {"labels": ["vendor"]},
        {"labels": {"vendor": None}},
        {"since": datetime(2030, 1, 1)},  # noqa: DTZ001
        {"until": "2030"},
        {"min_cost": Decimal("NaN")},
        {"sort": "cost"},
        {"search": 7},
        {"after": "nothing:1"},
    ):
        with pytest.raises(InvalidAnswer):
            rt.effects(**filters)
    with pytest.raises(LimitExceeded):
        rt.cases(search="a" * 10**6)
    with pytest.raises(TypeError, match="no filter vendor="):
        rt.cases(vendor="Initech")
    with pytest.raises(DomainError, match="bill"):
        world.runtime(invoices(world, title=lambda bill: bill))


def test_a_search_works_through_a_pooler_and_leaves_no_setting_behind(pgbouncer_url):
    with closing(World(pgbouncer_url)) as world:
        rt = world.runtime(invoices(world))
        rt.suspend(OPS, reason="Incident")
        case = submit(world, rt)
        assert ids(rt.inbox(BO, search="init")) == [case.id] and rt.approve(case.pending.id, by=BO).waiting_for
        assert rt.ledger.database.query("SELECT current_setting('enable_sort')") == [("on",)]
