"""The job with Firmloop's round trips and no engine: what any code that commits as often would cost."""

from psycopg_pool import ConnectionPool

from benchmarks.peers.job import POOL_SIZE, Contender, Document, draft


class BareCommits(Contender):
    """Each commit is one small row, and the document is stored once. It recovers nothing."""

    def __init__(self, url, world):
        self.world = world
        self.pool = ConnectionPool(url, min_size=1, max_size=POOL_SIZE, kwargs={"autocommit": True}, open=True)
        self._execute("CREATE TABLE log (case_id text, step text, body text, PRIMARY KEY (case_id, step))")

    def start(self, case):
        document = self._draft(case, 1)
        self._commit(case, "requested")
        return document, None

    def approve(self, case, handle):
        ((body,),) = self._execute("SELECT body FROM log WHERE case_id = %s AND step = 'generated 1'", case)
        document = Document.model_validate_json(body)
        self._commit(case, "approved")
        self._publish(document)
        self._commit(case, "completed")

    def run(self, case):
        for number in range(1, self.world.job.documents + 1):
            self._publish(self._draft(case, number))
        self._commit(case, "completed")

    def close(self):
        self.pool.close()

    def _draft(self, case, number):
        self._commit(case, f"called {number}")
        document = draft(self.world.model, case, number)
        self._commit(case, f"generated {number}", document.model_dump_json())
        self.world.require_valid(document)
        return document

    def _publish(self, document):
        self.world.require_valid(document)
        self._commit(document.case, f"claimed {document.number}")
        self.world.publish(document, key=f"{document.case}/{document.number}")

    def _commit(self, case, step, body=""):
        self._execute("INSERT INTO log VALUES (%s, %s, %s)", case, step, body)

    def _execute(self, statement, *parameters):
        with self.pool.connection() as connection:
            cursor = connection.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None
