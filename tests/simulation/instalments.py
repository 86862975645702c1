"""The simulation of the documented Adapter that does not use `Domain`."""

from examples.instalments import Instalments
from tests.simulation import checker
from tests.simulation.simulation import Simulation
from tests.simulation.terms import INVOICE, Shape, Terms

SHAPE = Shape(pay=Terms(idempotent=True))


class Invoices(Simulation):
    checks = checker.FOR_INSTALMENTS

    def build(self, worker):
        return Instalments(_Bank(self.world, worker))

    def task(self, case_id):
        return {"vendor": case_id, "cents": INVOICE}


class _Bank:
    """Each case has a vendor of its own name, and an account's number begins with that."""

    def __init__(self, world, worker):
        self._world, self._worker = world, worker

    def account_of(self, vendor):
        order = self._world.read(self._worker.enter("find_account", vendor), "order")
        return f"{vendor}/{order['account']}"

    def pay(self, account, cents, key):
        call = self._worker.enter("pay", account.partition("/")[0])
        receipt = self._world.send(call, {"account": account, "cents": cents}, key, SHAPE.pay)
        self._worker.leave(call)
        return receipt
