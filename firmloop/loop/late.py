"""Recording a tool's answer in a run of its own, when the run that called it has gone or could not save it."""

import logging
import time

from firmloop.cases.errors import FirmloopError, StoreError
from firmloop.loop.run import Recorder, Run
from firmloop.loop.services import Services

_log = logging.getLogger("firmloop")
_SECONDS_BETWEEN_TRIES = 1


def record_late(services: Services, case_id: str, tool: str, recorder: Recorder) -> None:
    """Keep trying for as long as the store is open: this process alone knows the answer."""
    while not services.ledger.database.closed:
        run = Run(services, case_id, late=recorder)
        try:
            services.drive(run)
            return
        except FirmloopError as error:
            if run.has_committed:
                return  # The answer is saved, and a worker takes the case on from there.
            _log.warning("An answer from %s in case %s is not recorded yet. %s", tool, case_id, error)
            if not isinstance(error, StoreError):
                return
        time.sleep(_SECONDS_BETWEEN_TRIES)
