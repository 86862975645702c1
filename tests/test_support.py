"""Other tests lean on these servers, so they are checked against the real clients."""

import openai
import psycopg
import pytest
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import OpenAIRefusalError
from pydantic import BaseModel

from tests.support.openai_server import Failure, Reply


class Refund(BaseModel):
    cents: int


def test_each_database_starts_empty(postgres, postgres_url):
    with psycopg.connect(postgres_url) as connection:
        connection.execute("CREATE TABLE notes (text text)")
    with postgres.database() as other, psycopg.connect(other) as connection:
        assert connection.execute("SELECT to_regclass('notes')").fetchone() == (None,)


@pytest.mark.parametrize("crash", [False, True])
def test_a_restart_drops_connections_and_keeps_commits(own_postgres, crash):
    with psycopg.connect(own_postgres.url, autocommit=True) as connection:
        connection.execute("CREATE TABLE notes AS SELECT 'kept' AS text")
        own_postgres.restart(crash=crash)
        with pytest.raises(psycopg.OperationalError):
            connection.execute("SELECT 1")
    with psycopg.connect(own_postgres.url) as connection:
        assert connection.execute("SELECT text FROM notes").fetchall() == [("kept",)]
    assert ("automatic recovery" in own_postgres.log.read_text()) == crash


def test_pgbouncer_shares_a_backend_between_transactions(pgbouncer_url):
    with psycopg.connect(pgbouncer_url, autocommit=True) as a, psycopg.connect(pgbouncer_url, autocommit=True) as b:
        assert a.execute("SELECT pg_backend_pid()").fetchone() == b.execute("SELECT pg_backend_pid()").fetchone()


@pytest.mark.parametrize("streaming", [False, True])
def test_chat_openai_reads_text_tool_calls_and_usage(openai_server, streaming):
    openai_server.script(Reply("One moment, please", tool_calls=[("Refund", {"cents": 1200})], completion_tokens=7))
    reply = openai_server.model(streaming=streaming, stream_usage=True).bind_tools([Refund]).invoke("Refund me")
    assert reply.text == "One moment, please"
    assert [(call["name"], call["args"]) for call in reply.tool_calls] == [("Refund", {"cents": 1200})]
    assert reply.usage_metadata["total_tokens"] == 17
    assert [request["stream"] for request in openai_server.requests] == [streaming]


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("method", ["json_schema", "function_calling"])
def test_chat_openai_reads_structured_output(openai_server, method, streaming):
    openai_server.respond = lambda request: {"cents": len(request["messages"][-1]["content"])}
    model = openai_server.model(streaming=streaming).with_structured_output(Refund, method=method)
    assert model.invoke("four") == Refund(cents=4)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Failure(429), openai.RateLimitError),
        (Failure(500), openai.InternalServerError),
        (Reply(refusal="I cannot help with that."), OpenAIRefusalError),
        (Reply('{"cen', finish_reason="length"), openai.LengthFinishReasonError),
        (Reply({"cents": 1}, hang_up=True), openai.APIConnectionError),
    ],
)
def test_chat_openai_meets_each_fault(openai_server, reply, error):
    openai_server.script(reply)
    with pytest.raises(error):
        openai_server.model().with_structured_output(Refund).invoke("Refund me")


def test_chat_openai_gives_up_on_a_slow_reply(openai_server):
    openai_server.script(Reply("Late", delay=60))
    with pytest.raises(openai.APITimeoutError):
        openai_server.model(timeout=0.1).invoke("Hello")


def test_the_environment_alone_leads_chat_openai_to_the_server(openai_server, monkeypatch):
    for name, value in openai_server.environment.items():
        monkeypatch.setenv(name, value)
    openai_server.script(Failure(429), "Hello")
    assert ChatOpenAI(model="any").invoke("Hi").text == "Hello"
    assert len(openai_server.requests) == 2


def test_a_failover_moves_to_the_other_server_and_keeps_each_commit(replicated_postgres):
    ports = []
    with replicated_postgres.database() as url:
        for number in range(3):
            if number:
                replicated_postgres.fail_over()
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute(f"CREATE TABLE IF NOT EXISTS seen (n int); INSERT INTO seen VALUES ({number})")
                ports.append(connection.info.port)
                seen = connection.execute("SELECT n FROM seen ORDER BY n").fetchall()
    assert (seen, ports[0] == ports[2] != ports[1]) == ([(0,), (1,), (2,)], True)
