"""A run whose moves are chosen by hand."""

from contextlib import closing, contextmanager

from firmloop.testing import throwaway_store
from tests.simulation.calm import calm
from tests.simulation.refunds import Refunds
from tests.simulation.terms import Shape


@contextmanager
def story(of=Refunds, **shape):
    """A started case. On leaving it is judged, calmed and judged again."""
    with throwaway_store() as store, closing(of(Shape(**shape), store)) as simulation:
        simulation.start()
        yield simulation
        simulation.check()
        calm(simulation)
