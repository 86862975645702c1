from datetime import UTC, datetime, timedelta

import pytest

from firmloop import Approval, Budget, NotPerformed, Retry, SharedBudget
from firmloop.cases.views import to_json
from tests.support.refunds import ANN

BO = ("--as", "bo", "--role", "finance")
OLGA = ("--as", "olga", "--role", "operator")
SURVEY = ("--domain", "tests.cli.survey:survey", "--json")


def failing(*errors):
    left = list(errors)

    def fail():
        if left:
            raise left.pop(0)

    return fail


def test_json_is_the_object_that_python_gets(cli, world):
    started, runtime = world.start().json, world.runtime(clock=None)
    assert started == cli("show", "c", "--json").json == to_json(runtime.get("c"))
    assert cli("audit", "c", "--json").json == to_json(runtime.events("c"))
    assert cli("judgements", "c", "--json").json == to_json(runtime.artifacts("c"))
    assert cli("inbox", *BO, "--json").json == [started["pending"]]
    assert cli("cases", "--json").json == [started]


def test_what_a_domain_prints_stays_out_of_the_json(cli):
    domain = "tests.cli.survey:previewing"
    ran = cli("approve", cli("start", domain, "--task", "{}", "--json").request, "--domain", domain, "--json")
    assert (ran.json["status"], ran.err) == ("completed", "a line from the domain's own code\n")


def test_only_someone_with_the_role_approves(cli, world):
    request = world.start().request
    assert "the role 'finance'" in cli("approve", request).refusal
    assert "may not decide" in cli("approve", request, "--role", "finance").refusal
    assert world.payments == []
    assert cli("approve", request, *BO).code == 0
    assert world.payments == [10]


def test_a_rejection_succeeds_and_makes_the_request_stale(cli, world):
    request = world.start().request
    assert cli("reject", request, *BO, "--reason", "No proof").code == 0
    assert "is closed" in cli("approve", request, *BO).refusal
    assert "No proof" in cli("audit", "c").out
    assert world.payments == []


def test_changes_are_requested_and_edits_made(cli, world):
    repaired = cli("request-changes", world.start().request, *BO, "--reason", "Too little", "--json")
    assert (world.repaired, repaired.json["pending"]["arguments"]["refund"]) == ([["Too little"]], {"cents": 20})
    edited = cli("edit", "c", "refund", '{"cents": 30}', *OLGA, "--json")
    cli("approve", edited.request, *BO)
    assert world.payments == [30]


def test_judgements_show_the_original_the_revision_and_the_effect_on_each(cli, world):
    world.drafts = [10, 40]
    cli("approve", world.start().request, *BO)
    for _ in range(2):
        cli("revise", "c", "refund", *OLGA, "--reason", "New photos", "--key", "once")
    original, revision = cli("judgements", "c").out.split("\n\n")
    assert all(text in original for text in ("v1  original", "superseded by v2", "pay (event", '"receipt-1"'))
    assert all(text in revision for text in ("v2  revision", "by olga", "New photos", "refund.cents: 10 → 40"))
    assert "Effects" not in revision
    assert "This effect has run before" in cli("show", "c").out


def test_a_short_backoff_needs_no_worker(cli, world):
    world.options = {"retry": Retry(3, timedelta(milliseconds=200))}
    world.on_pay = failing(NotPerformed("Busy"), NotPerformed("Busy"))
    assert cli("approve", world.start().request, *BO, "--json").json["status"] == "completed"
    assert world.payments == [10]


def test_a_long_backoff_is_left_to_a_worker(cli, world):
    world.options, world.on_pay = {"retry": Retry(3, timedelta(hours=1))}, failing(NotPerformed("Busy"))
    ran = cli("approve", world.start().request, *BO)
    assert (ran.code, world.payments) == (0, [])
    assert "Busy" in ran.out
    assert "Next: firmloop worker" in ran.out


def test_a_case_that_fails_exits_with_3_and_can_be_retried(cli, world):
    world.on_pay = failing(NotPerformed("Account closed", retry=False))
    ran = cli("approve", world.start().request, *BO, "--json")
    assert (ran.code, ran.json["status"]) == (3, "failed")
    assert "Account closed" in ran.err
    assert cli("show", "c").code == cli("retry", "c").code == 0


@pytest.mark.parametrize(
    ("budget", "option"),
    [
        (Budget(steps=1), ("--steps", "50")),
        (Budget(model_calls=0), ("--model-calls", "5")),
        (Budget(tokens=0), ("--tokens", "100")),
        (Budget(spend=5), ("--spend", "10.50")),
        (Budget(shared=[SharedBudget("team", spend=5)]), ("--shared-spend", "team=10")),
        (Budget(shared=[SharedBudget("team", model_calls=0)]), ("--shared-model-calls", "team=3")),
    ],
)
def test_an_operator_raises_a_budget(cli, world, budget, option):
    world.options = {"domain": {"budget": budget}, "cost": 10}
    assert world.start().json["status"] == "blocked"
    assert "operator" in cli("retry", "c", *option).refusal
    assert cli("retry", "c", *option, *OLGA, "--reason", "Worth it", "--json").json["pending"]["kind"] == "approval"


def test_raising_one_limit_leaves_the_others(cli, world):
    world.options = {"domain": {"budget": Budget(steps=1, model_calls=0)}}
    world.start()
    assert "model_calls" in cli("retry", "c", "--steps", "50", *OLGA, "--reason", "More", "--json").json["reason"]


@pytest.mark.parametrize("finding", ["--performed", "--not-performed"])
def test_an_operator_resolves_an_unknown_outcome(cli, world, finding):
    world.on_pay = failing(TimeoutError("No reply"))
    request = cli("approve", world.start().request, *BO, "--json").request
    shown = cli("show", "c", *OLGA).out
    assert all(text in shown for text in ("Unknown outcome", "No reply", world.keys[0], f"resolve {request}"))
    value = ("--value", "bank-7") if finding == "--performed" else ()
    case = cli("resolve", request, finding, *value, "--reason", "Asked the bank", *OLGA, "--json").json
    assert (case["results"]["receipt"]["value"], world.payments) == (("bank-7", []) if value else ("receipt-1", [10]))


def test_cancelling_closes_the_request(cli, world):
    request = world.start().request
    assert cli("cancel", "c", "--reason", "Withdrawn", "--json").json["status"] == "cancelled"
    assert request in cli("approve", request, *BO).refusal


def test_each_type_of_question_takes_its_answer_as_people_write_it_and_twice(cli):
    ran = cli("start", "survey", "--task", "{}", *SURVEY)
    for words in (["007"], ["10"], ["current"], ["--skip"], ["Yes"], ['{"street": "Elm", "floor": 2}']):
        request = ran.request
        ran = cli("answer", request, *words, *SURVEY)
        assert cli("answer", request, *words, *SURVEY).json == ran.json
    values = [ran.json["results"][name]["value"] for name in ("name", "size", "account", "news", "agreed")]
    assert (ran.json["status"], values) == ("completed", ["007", 10, "acc-2", False, True])


def test_a_message_gets_a_reply(cli):
    chat = "tests.cli.survey:chat"
    cli("start", chat, "--task", "{}", "--case-id", "c")
    assert "Reply: You said hi" in cli("send", "c", "--file", "-", "--domain", chat, stdin="hi\r\n").out


def test_cases_are_filtered_and_paged(cli, world):
    world.clock.now = datetime.now(UTC) - timedelta(days=3)
    world.runtime(world.domain(approval=Approval(role="finance", expires=timedelta(days=1)))).start(
        {}, ANN, case_id="old"
    )
    world.start("paid")
    cli("approve", world.start("paid").request, *BO)
    world.start("new")

    def listed(*options):
        return [case["id"] for case in cli("cases", "--json", *options).json]

    assert listed() == listed("--domain", "refunds") == listed("--domain", "shop:refunds") == ["new", "paid", "old"]
    assert listed("--status", "Completed") == ["paid"]
    assert listed("--overdue") == listed("--older-than", "2 days") == listed("--before", "paid") == ["old"]
    assert listed("--domain", "datafix") == listed("--as", "stranger") == []
    assert "--before paid" in cli("cases", "--limit", "2").err
    assert "expired 2d" in cli("cases").out


def test_tick_records_an_expiry(cli, world):
    world.clock.now = datetime.now(UTC) - timedelta(days=8)
    world.runtime().start({}, ANN, case_id="c")
    assert cli("tick", "--json").json == {"ran": 1, "domains": ["refunds"]}
    assert "expired" in [event["kind"] for event in cli("audit", "c", "--json").json]


def test_migrate_sets_up_a_store_once(cli, store):
    first = cli("migrate", "--store", store, "--json").json
    assert first["format"] >= 1
    assert cli("migrate", "--store", store, "--json").json == first


def test_the_login_name_acts_by_default_and_only_a_named_reader_is_checked(cli, monkeypatch):
    monkeypatch.setenv("LOGNAME", "dee")
    assert cli("start", "survey", "--task", "{}", "--case-id", "c", *SURVEY).json["requester"] == "dee"
    monkeypatch.setenv("LOGNAME", "eve")
    assert cli("show", "c").code == 0
    assert "may not read" in cli("show", "c", "--as", "eve").refusal


def test_version(cli):
    assert cli("--version").out.startswith("firmloop 0.")
