"""A call's inputs are freed when it returns, without waiting for the cycle collector."""

import gc
import weakref

from firmloop import Domain, Runtime
from tests.engine.helpers import AUTOMATIC
from tests.support.refunds import ANN, Ticket


def test_no_input_outlives_its_run(store):
    domain, inputs = Domain("d", task=Ticket, goal="sent"), []

    @domain.generate("text")
    def draft(task: Ticket) -> str:
        inputs.append(weakref.ref(task))
        return "text"

    @domain.effect("sent", approval=AUTOMATIC)
    def send(task: Ticket, text: str) -> None:
        inputs.append(weakref.ref(task))

    with Runtime(domain, store=store) as rt:
        gc.disable()
        try:
            assert rt.start(Ticket(), ANN).status == "completed"
            assert [each() for each in inputs] == [None, None]
        finally:
            gc.enable()
