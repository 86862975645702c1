"""What people see of their cases, and how they answer. What they see goes into the journal."""

from datetime import datetime, timedelta

from firmloop import Actor, NotFound
from firmloop.cases.views import to_json
from firmloop.runtime.reader import Reader
from tests.simulation.terms import CAP, OUTSIDER, ROLES, SYSTEMS
from tests.simulation.world import START

_ROLES = {**ROLES, **SYSTEMS, OUTSIDER: set().union(*ROLES.values(), *SYSTEMS.values())}
CROWD, LATECOMERS = list(ROLES)[:-2], list(ROLES)[-2:]
PLENTY = {"steps": 10**6, "model_calls": 10**6, "spend": 10**9, "deadline": timedelta(days=9999)}
_REMEMBERED = ("id", "case_id", "kind", "tool", "arguments", "key", "target", "options")


def actor(name, tenant):
    """Every tenant has people of the same names."""
    return Actor(name, _ROLES[name], tenant=tenant)


class People:
    def __init__(self, world, store):
        self._world, self.reader, self.requests = world, Reader(store, clock=world.clock), []
        self.tenants = {}
        """By case."""

    def close(self):
        self.reader.close()

    def get(self, case_id):
        try:
            return self.reader.get(case_id)
        except NotFound:
            return None

    def actor(self, name, case_id):
        """The person of this name in the case's own tenant."""
        return actor(name, self.tenants[case_id])

    def asked(self, case_id, request_id, names=(*LATECOMERS, *CROWD)):
        """Those who have this Request in their inbox."""
        inboxes = {name: self.reader.inbox(self.actor(name, case_id)) for name in names}
        return [name for name, inbox in inboxes.items() if any(each.id == request_id for each in inbox)]

    def listing(self, view, names):
        """Those who find this case when they list the cases of its status."""
        lists = {name: self.reader.cases(by=self.actor(name, view.id), status=view.status) for name in names}
        return [name for name, cases in lists.items() if any(each.id == view.id for each in cases)]

    def look(self, cases):
        """Note how each case stands, and remember each new Request with the code of the worker that ran last."""
        for view in map(to_json, filter(None, map(self.get, cases))):
            shown, refund = view["pending"], view["results"].get("refund")
            offered = ((shown and shown["kind"] == "approval" and shown["arguments"]) or {}).get("refund")
            notes = {"note": refund and refund["value"]["note"], "offered": offered and offered["note"]}
            del view["head"]  # It moves with the audit trail.
            seen = self._world.note("seen", case=view["id"], view=view, **notes)
            if shown and all(each["id"] != shown["id"] for each in self.requests):
                opened = (datetime.fromisoformat(shown["opened_at"]) - START).total_seconds()
                when = {"opened": opened, "seen": seen.n, "code": self._world.running_code}
                self.requests.append({**{name: shown[name] for name in _REMEMBERED}, **when})

    def write_refund(self, by, cents):
        return {"cents": cents, "note": f"{by}{next(self._world.serial)}"}

    def answer_to(self, request, stance, by):
        if request["kind"] == "approval":
            action = {"yes": "approve", "no": "reject", "other": "request_changes"}[stance]
            return {"action": action, "reason": None if stance == "yes" else "not like this"}
        if request["kind"] == "resolution":
            if self._world.is_unsettled(request["key"]):
                return None  # The bank shows it as pending, so an operator waits.
            found = self._world.find_paid(request["key"])
            return {
                "action": "resolve",
                "performed": bool(found),
                "value": found and found.receipt,
                "reason": "checked",
            }
        values = request["options"] or [self.write_refund(by, cents) for cents in (CAP, 9000)]
        return {"action": "answer", "value": {"yes": values[0], "no": values[-1], "other": None}[stance]}
