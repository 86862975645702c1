"""`explore` and `firmloop check` find a domain's gaps without touching the world, and say what they did not reach."""

import gc
import json
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Literal
from uuid import UUID

import pytest
from pydantic import BaseModel, Field, TypeAdapter
from typer.testing import CliRunner

from firmloop import Approval, Domain, DomainError, Interaction, Invalid, Problem
from firmloop.cli.app import build_app
from firmloop.testing import ScriptedModel, explore
from firmloop.testing.samples import invented
from tests.support.refunds import Order, Refund, World


class Ticket(BaseModel):
    kind: Literal["broken", "late", "other"]


def forbidden(*arguments, **options):
    pytest.exit("explore ran something real")


def desk():
    """Nothing handles a ticket of the kind "other", or a refund of exactly 42."""
    domain = Domain("desk", task=Ticket, goal="receipt")

    @domain.lookup("order")
    def fetch(task: Ticket) -> Order:
        forbidden()

    @domain.generate("refund", when=lambda task: task.kind != "other")
    def draft(order: Order, model) -> Refund:
        forbidden()

    @domain.validate("refund")
    def review(refund: Refund, model):
        forbidden()

    def approval(refund):
        return Approval.automatic("small") if refund.cents < 50 else Approval(role="finance", quorum=2)

    @domain.effect("receipt", approval=approval, reconcile=forbidden)
    def pay(refund: Refund) -> str:
        forbidden()

    @domain.effect("voucher", approval=Approval(), when=lambda refund: refund.cents == 42)
    async def gift(refund: Refund) -> str:
        forbidden()

    @domain.effect("reversal", approval=Approval(), compensates="receipt", idempotent=True)
    def reverse(receipt: str) -> str:
        forbidden()

    return domain


def found(report):
    return {(finding.kind, finding.tool) for finding in report.findings}


def test_each_kind_of_gap_is_found_and_nothing_real_runs(monkeypatch, tmp_path):
    monkeypatch.setenv("FIRMLOOP_STORE", f"sqlite:///{tmp_path / 'real.db'}")
    report = explore(desk(), {"order": [Order(id="7", paid_cents=5)]}, paths=20)
    assert found(report) == {
        ("dead_end", None),
        ("unreached", "gift"),
        ("unattended", "pay"),
        ("unrecoverable", "gift"),
    }
    assert not report and "'other'" in report.findings[0].path[0] and "does not apply" in report.findings[0].message
    assert "made up for receipt, refund, reversal, task" in repr(report) and "assumed to pass: review" in repr(report)
    assert not list(tmp_path.iterdir())


def test_samples_reach_what_made_up_values_do_not():
    samples = {"task": [{"kind": "late"}], "order": [{"id": "7", "paid_cents": 5}], "draft": [Refund(cents=42)]}
    report = explore(desk(), samples, paths=5)
    assert report and ("unreached", "gift") not in found(report)


def test_a_sound_domain_has_no_findings_and_a_rejection_is_no_dead_end():
    world = World(None)
    samples = {"order": [Order(id="7", paid_cents=500)], "refund": [Refund(cents=10), Refund(cents=900)]}
    report = explore(world.domain(idempotent=True), samples)
    report.check(strict=True)
    assert report.runs > 5 and "Stopped" not in repr(report)
    assert (world.drafted, world.repaired, world.keys) == (0, [], [])


def test_running_out_of_paths_is_said():
    assert "Stopped after 2 paths" in repr(explore(desk(), paths=2))


def test_only_what_is_handed_over_is_run():
    world, reads = World(None), []
    world.on_lookup = lambda: reads.append(1)
    explore(world.domain(), run=["fetch_order"], paths=3)
    assert reads and (world.drafted, world.keys) == (0, [])


@pytest.mark.filterwarnings("ignore:coroutine .ahandle_event. was never awaited")  # LangChain, when it is stopped.
def test_a_model_that_a_validator_brings_is_stopped_unless_handed_over():
    world, model = World(None), ScriptedModel("fine", repeat=True)
    domain = world.domain()

    @domain.validate("refund")
    async def second_opinion(refund: Refund):
        await model.ainvoke("Is it fine?")

    @domain.validate("order")
    def first_opinion(order: Order):
        model.invoke("Is it fine?")

    assert "called a model of its own" in repr(explore(domain, paths=2)) and model.calls == 0
    assert "called a model of its own" in repr(explore(domain, run=["first_opinion"], paths=1)) and model.calls == 1
    assert "called a model" not in repr(explore(domain, run=["first_opinion", "second_opinion"], paths=1))
    assert model.invoke("And afterwards?").text == "fine"
    gc.collect()  # So that the warning falls within this test.


def test_questions_conversations_and_raising_lookups_are_walked():
    domain = Domain("chat", goal="sent")

    @domain.ask("size")
    def ask_size():
        return Interaction("CHOICE", "Which size?", options=[1, "huge"])

    @domain.generate("parcel", repeat=True)
    def propose(size: int, conversation) -> Refund | None:
        forbidden()

    @domain.lookup("stock")
    def count(parcel: Refund) -> bool:
        forbidden()

    @domain.effect("sent", approval=Approval(), per="parcel", idempotent=True)
    def ship(parcel: Refund, stock: bool) -> str:
        forbidden()

    @domain.say()
    def reply(conversation) -> str:
        forbidden()

    report = explore(
        domain, {"parcel": [Refund(cents=1)], "stock": [True, Invalid(Problem("none", fix="deny"))]}, paths=25
    )
    assert found(report) == {("dead_end", None)} and "'Which size?' is refused" in report.findings[0].message


def test_a_type_with_no_made_up_value_is_a_limit():
    domain = Domain("codes", task=Annotated[str, Field(pattern=r"^\d{4}$")], goal=lambda task: True)
    assert "No value of task could be made up" in repr(report := explore(domain))
    assert found(report) == {("never_completes", None)} and not explore(domain, {"task": ["1234"]}).findings


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"samples": {"ordr": [1]}}, "Did you mean order"),
        ({"samples": {"refund": Refund(cents=1)}}, "must be a list"),
        ({"samples": {"refund": [{"cents": "many"}]}}, "refund.cents"),
        ({"run": ["fetc"]}, "Did you mean fetch"),
    ],
)
def test_a_mistake_in_the_samples_is_named(given, message):
    with pytest.raises(DomainError, match=message):
        explore(desk(), **given)


class Tree(BaseModel):
    branches: list["Tree"]
    parent: "Tree | None"


@pytest.mark.parametrize(
    "annotation",
    [
        Tree,
        Decimal,
        date,
        datetime,
        UUID,
        bytes,
        tuple[int, str],
        set[int],
        dict[str, int],
        Annotated[float, Field(gt=0, lt=1)],
    ],
)
def test_values_are_made_up_for_common_types(annotation):
    assert invented(TypeAdapter(annotation))


def check(*arguments):
    return CliRunner().invoke(build_app(), ["check", f"{__name__}:desk", "--paths", "6", *map(str, arguments)])


def test_the_command_fails_on_an_error_and_on_a_warning_only_when_strict(tmp_path):
    assert (result := check()).exit_code == 4 and "error: The case is blocked." in result.stdout
    (samples := tmp_path / "samples.json").write_text('{"task": [{"kind": "late"}]}\r\n', encoding="utf-8-sig")
    result = check("--samples", samples, "--json")
    assert result.exit_code == 0 and {each["severity"] for each in json.loads(result.stdout)["findings"]} == {"warning"}
    assert check("--samples", samples, "--strict").exit_code == 4
    samples.write_text("[]")
    assert (result := check("--samples", samples)).exit_code == 1 and "object of lists" in result.stderr
