"""The job as a DBOS workflow. The insert is a step, or a transaction that DBOS makes exactly once."""

from dbos import DBOS, SetWorkflowID, SQLAlchemyDatasource

from benchmarks.peers.job import POOL_SIZE, Contender, draft


class Workflow(Contender):
    def __init__(self, url, world, transaction=False):
        # By default DBOS holds a notification back for up to 10 ms, which a caller waiting for the draft would pay.
        DBOS(
            config={
                "name": "benchmark",
                "system_database_url": url,
                "log_level": "ERROR",
                "notification_coalesce_sec": 0.001,
            }
        )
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
