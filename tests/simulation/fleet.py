"""The workers around one store, and which version of the code each runs."""

from tests.simulation.terms import NEWER, OLDER
from tests.simulation.workers import Worker

SLOTS = 4
_MOST_STALLED = 3


class Fleet:
    def __init__(self, build, world, store):
        self._build, self._world, self._store = build, world, store
        self._workers, self._in_slot = [], {}
        self.codes, self.newest = [OLDER] * SLOTS, OLDER

    def close(self):
        for worker in self._workers:
            worker.close()

    @property
    def frozen(self):
        return [each for each in self._workers if each.frozen]

    @property
    def hung(self):
        return [each for each in self._workers if each.hangs and not each.frozen]

    def begin_deploy(self):
        """Every other slot gets the newer code."""
        self.codes, self.newest = [OLDER, NEWER] * (SLOTS // 2), NEWER

    def finish_deploy(self):
        self.codes = [self.newest] * SLOTS

    def run(self, slot, action, work, mishap=None, **about):
        """Carry out an operation, and give its entry in the journal. A stalled worker's slot gets a new one."""
        worker, code = self._in_slot.get(slot), self.codes[slot]
        if worker is None or worker.frozen or worker.hangs or worker.code != code:
            worker = self._in_slot[slot] = Worker(self._build, self._world, self._store, code)
            self._workers.append(worker)
        op = self._world.begin(action, code, **about)
        worker.run(op, work, mishap if len(self.frozen + self.hung) < _MOST_STALLED else None)
        return op
