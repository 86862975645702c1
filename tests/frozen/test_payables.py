"""Cases that wait for people, signals, times, banks and each other, as a format stored them, go on."""

from datetime import timedelta

import pytest

from firmloop import Actor, NotFound
from tests.frozen.dumps import FORMATS, restore
from tests.frozen.payables import BANK, BO, DOCK, LEA, OPS, Payables


@pytest.mark.parametrize("folder", FORMATS[1:], ids=lambda folder: folder.name)
def test_every_case_goes_on_and_is_sent_once(folder, store, monkeypatch):
    restore(folder, "payables-", store, monkeypatch)
    payables = Payables()
    with payables.runtime(store) as rt:
        assert (rt.verify().findings, rt.replay().differences, rt.count_cases(by=OPS)) == ([], [], 9)
        assert [case.title for case in rt.cases(search="not-due", by=OPS)] == ["Invoice for not-due"]
        with pytest.raises(NotFound):
            rt.get(rt.get("pending", by=OPS).id, by=Actor("olga", {"operator"}, tenant="other"))

        rt.approve(rt.get("half-signed", by=BO).pending.id, BO)
        (child,) = rt.cases(parent=rt.get("run", by=OPS).id, status="waiting")
        for signer in (LEA, BO):
            rt.approve(child.pending.id, signer)
        for case_id in ("no-goods", child.id):
            rt.signal(case_id, "goods", True, DOCK)
        payables.now += timedelta(days=3)
        rt.tick()
        assert payables.sent == []

        rt.unsuspend(OPS, domain="invoices")
        for _ in range(2):  # The second time for the case that was queued behind a pending one.
            for case in rt.cases():
                if [each.kind for each in case.waiting_for] == ["confirmation"]:
                    rt.confirm(f"transfer-{case.id}", performed=True, value="paid", by=BANK)
            rt.tick()
        assert sorted(payables.sent) == ["half-signed", "no-goods", "not-due", "open", "pending", "suspended"]
        assert rt.get("run", by=OPS).results["summary"].value == {"refused": "rejected", "open": "completed"}
        assert (rt.count_cases(status="completed"), rt.verify().findings, rt.replay().differences) == (8, [], [])
