"""The job as a DBOS workflow. The insert is a step, or a transaction that DBOS makes exactly once."""

import threading

from dbos import DBOS, SendMessage, SetWorkflowID, SQLAlchemyDatasource

from benchmarks.peers.job import CHILDREN_AT_ONCE, POOL_SIZE, Contender, Parent, draft

_POLL_SECONDS = 0.05
"""For the queue, and for a parent that waits for a child. The default of a second would be most of a short run."""


def configure(url):
    # By default DBOS holds a notification back for up to 10 ms, which a caller waiting for the draft would pay.
    DBOS(
        config={
            "name": "benchmark",
            "system_database_url": url,
            "log_level": "ERROR",
            "notification_coalesce_sec": 0.001,
        }
    )


class Workflow(Contender):
    def __init__(self, url, world, transaction=False):
        configure(url)
        self.source = SQLAlchemyDatasource.create(url, {"pool_size": POOL_SIZE}) if transaction else None

        @DBOS.step()
        def write(case, number):
            return draft(world.model, case, number)

        @(self.source.transaction if transaction else DBOS.step())
        def publish(document):
            execute = self.source.sql_session().connection().exec_driver_sql if transaction else None
            return world.publish(document, key=f"{document.case}/{document.number}", execute=execute)

        @DBOS.workflow()
        def workflow(case):
            for number in range(1, world.job.documents + 1):
                document = write(case, number)
                world.require_valid(document)
                if world.job.gated:
                    DBOS.set_event("draft", document)
                    if DBOS.recv("decision", timeout_seconds=600) != "approve":
                        return
                publish(document)

        self.workflow = workflow
        DBOS.launch()

    def start(self, case):
        with SetWorkflowID(case):
            handle = DBOS.start_workflow(self.workflow, case)
        return DBOS.get_event(case, "draft"), handle

    def approve(self, case, handle):
        DBOS.send(case, "approve", "decision")
        handle.get_result()  # The starter's own handle waits on a future; one found by id would poll.

    def run(self, case):
        with SetWorkflowID(case):
            self.workflow(case)

    def close(self):
        DBOS.destroy(destroy_registry=True)
        if self.source:
            self.source.engine.dispose()


class QueuedChildren(Parent):
    """A child that waits in `recv` keeps its place in the queue, so a limit on the queue would keep the rest from
    their approvals. A semaphore bounds how many are at work instead."""

    def __init__(self, url, world):
        configure(url)
        turn = threading.Semaphore(CHILDREN_AT_ONCE)

        @DBOS.step()
        def write(case):
            return draft(world.model, case, 1)

        @DBOS.step()
        def publish(document):
            return world.publish(document, key=f"{document.case}/{document.number}")

        @DBOS.workflow()
        def child(case):
            with turn:
                document = write(case)
                world.require_valid(document)
                DBOS.set_event("draft", document)
            if DBOS.recv("decision", timeout_seconds=3600) != "approve":
                return None
            with turn:
                return publish(document)

        @DBOS.workflow()
        def parent(cases):
            handles = {}
            for case in cases:
                with SetWorkflowID(case):
                    handles[case] = queue.enqueue(child, case)
            return {case: handle.get_result(polling_interval_sec=_POLL_SECONDS) for case, handle in handles.items()}

        self.workflow = parent
        DBOS.launch()
        queue = DBOS.register_queue("children", polling_interval_sec=_POLL_SECONDS)

    def start(self, parent, cases):
        with SetWorkflowID(parent):
            handle = DBOS.start_workflow(self.workflow, cases)
        return [DBOS.get_event(case, "draft", timeout_seconds=3600) for case in cases], (handle, cases)

    def approve(self, parent, handle):
        running, cases = handle
        DBOS.send_bulk([SendMessage(case, "approve", "decision") for case in cases])
        return running.get_result()

    def close(self):
        DBOS.destroy(destroy_registry=True)
