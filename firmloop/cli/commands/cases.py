"""Commands that change a case."""

from contextlib import suppress
from decimal import Decimal
from typing import Annotated, Any

from typer import Argument, Option

from firmloop.cases.budgets import Budget, SharedBudget
from firmloop.cases.commands import FIELD_DESCRIPTIONS, Act
from firmloop.cases.errors import InvalidAnswer, NotFound
from firmloop.cases.people import Actor
from firmloop.cli import domains, inputs
from firmloop.cli.command_group import Commands
from firmloop.cli.durations import duration
from firmloop.cli.runner import Runner
from firmloop.cli.shell import Shell
from firmloop.policy.requests import case_of, seq_of
from firmloop.presentation.formatting import parse_json
from firmloop.runtime.reader import Reader

commands = Commands("Start and decide")

CaseId = Annotated[str, Argument(metavar="CASE", help="The case's id.")]
RequestId = Annotated[str, Argument(metavar="REQUEST", help="The request's id, from `show` or `inbox`.")]
ResultName = Annotated[str, Argument(metavar="RESULT", help=FIELD_DESCRIPTIONS["result"])]
Reason = Annotated[str, Option(metavar="TEXT", help=FIELD_DESCRIPTIONS["reason"])]
OptionalReason = Annotated[str | None, Option(metavar="TEXT", help=FIELD_DESCRIPTIONS["reason"])]
File = Annotated[str | None, Option("--file", "-f", metavar="PATH", help="Read it from a file, or - for stdin.")]
Key = Annotated[str | None, Option(metavar="TEXT", help=FIELD_DESCRIPTIONS["key"])]


def _act(shell: Shell, act: Act, case_id: str | None = None) -> None:
    runner = Runner(shell)
    runner.finish(runner.act(act, case_id))


def _value(text: str, file: str | None) -> Any:
    return inputs.value_from("VALUE", text, file)


@commands.add
def start(
    shell: Shell,
    domain: Annotated[str, Argument(metavar="DOMAIN", help="A .py file, module:attribute, or a loaded name.")],
    task: Annotated[str | None, Option(metavar="JSON", help="The task: JSON, or text.")] = None,
    file: Annotated[
        str | None, Option("--file", "-f", metavar="PATH", help="The task or SQL in a file, or - for stdin.")
    ] = None,
    sql: Annotated[str | None, Option("--sql", metavar="SQL", help="For datafix: a statement, or - for stdin.")] = None,
    instruction: Annotated[str | None, Option(metavar="TEXT", help="For datafix: the change, in words.")] = None,
    case_id: Annotated[str | None, Option(metavar="ID", help="Makes a repeat return the same case.")] = None,
) -> None:
    """Start a case, and run it to its first pause."""
    inputs.one_of({"--task": task, "--file": file, "--sql": sql, "--instruction": instruction})
    inputs.refuse_file_name(sql)
    text = inputs.given_text(task or sql, inputs.STDIN if sql == inputs.STDIN else file)
    is_sql_for_datafix = domain.strip().lower() == domains.DATAFIX and task is None and not inputs.is_json(text, file)
    if instruction is not None:
        given = {"instruction": instruction}
    elif sql is not None or inputs.has_suffix(file, ".sql") or is_sql_for_datafix:
        given = {"sql": text}
    else:
        given = inputs.value_from("The task", text, file) if text.strip() else parse_json("The task", text)
    chosen = domains.find(domain, shell.domain_specs)
    if domains.is_code(domain) and domain not in domains.specs(shell.domain_specs):
        shell.domain_specs = [domain]  # So that the next command, which this one suggests, finds the domain.
    runner = Runner(shell, [chosen])
    runner.finish(runner.run(lambda: runner.runtime.start(given, shell.actor, case_id=case_id)))


@commands.add
def approve(shell: Shell, request: RequestId, reason: OptionalReason = None) -> None:
    """Approve exactly what a request shows."""
    _act(shell, Act("approve", request, reason=reason))


@commands.add
def reject(shell: Shell, request: RequestId, reason: OptionalReason = None) -> None:
    """Refuse what a request proposes."""
    _act(shell, Act("reject", request, reason=reason))


@commands.add
def request_changes(
    shell: Shell,
    request: RequestId,
    reason: Annotated[str, Option(metavar="TEXT", help="What should change.")],
    result: Annotated[str | None, Option(metavar="NAME", help="Which Result, if there are several.")] = None,
) -> None:
    """Send a proposal back for repair."""
    _act(shell, Act("request_changes", request, reason=reason, result=result))


@commands.add
def answer(
    shell: Shell,
    request: RequestId,
    value: Annotated[str | None, Argument(metavar="VALUE", help="Text, an option, yes or no, or JSON.")] = None,
    file: File = None,
    skip: Annotated[bool, Option("--skip", help="Take an optional question's default.")] = False,
) -> None:
    """Answer a question, or correct what failed validation."""
    inputs.one_of({"VALUE": value, "--file": file, "--skip": skip or None})
    runner, text = Runner(shell), inputs.given_text(value, file)
    if skip:
        given = None
    else:
        given = _value(text, file) if inputs.has_suffix(file, ".json") else _meaning(runner.runtime, request, text)
    runner.finish(runner.act(Act("answer", request, given)))


def _meaning(reader: Reader, request_id: str, text: str) -> Any:
    # The question is read from its event, so that a repeat of the answer means the same once it has closed.
    with suppress(NotFound):
        for event in reader.events(case_of(request_id.strip()), after=seq_of(request_id) - 1, limit=1):
            if shown := event.data.get("shown"):
                return inputs.answer_from(text, event.data["type"], shown.get("options", ()), shown.get("labels", ()))
    return text


@commands.add
def resolve(
    shell: Shell,
    request: RequestId,
    performed: Annotated[bool, Option("--performed/--not-performed", help=FIELD_DESCRIPTIONS["performed"])],
    reason: Annotated[str, Option(metavar="TEXT", help="How you know.")],
    value: Annotated[str | None, Option(metavar="JSON", help="What the effect returned, if known.")] = None,
    file: File = None,
) -> None:
    """Settle an effect whose outcome is unknown."""
    given = None
    if value is not None or file is not None:
        inputs.one_of({"--value": value, "--file": file})
        given = _value(inputs.given_text(value, file), file)
    _act(shell, Act("resolve", request, given, reason, performed=performed))


@commands.add
def edit(
    shell: Shell,
    case: CaseId,
    result: ResultName,
    value: Annotated[str | None, Argument(metavar="VALUE", help="The whole new value: JSON, or text.")] = None,
    file: File = None,
    reason: OptionalReason = None,
) -> None:
    """Write a new version of a Result by hand."""
    inputs.one_of({"VALUE": value, "--file": file})
    _act(shell, Act("edit", None, _value(inputs.given_text(value, file), file), reason, result), case)


@commands.add
def revise(shell: Shell, case: CaseId, result: ResultName, reason: Reason, key: Key = None) -> None:
    """Run a generator again. Both answers are kept."""
    _act(shell, Act("revise", reason=reason, result=result, key=key), case)


@commands.add
def send(
    shell: Shell,
    case: CaseId,
    text: Annotated[str | None, Argument(metavar="TEXT", help=FIELD_DESCRIPTIONS["text"])] = None,
    file: File = None,
    key: Key = None,
    answers: Annotated[str | None, Option(metavar="REQUEST", help=FIELD_DESCRIPTIONS["answers"])] = None,
) -> None:
    """Add a message to a case's conversation. Without --answers it never approves."""
    inputs.one_of({"TEXT": text, "--file": file})
    _act(shell, Act("send", text=inputs.given_text(text, file), key=key, answers=answers), case)


def _raising(metavar: str, help_: str) -> Any:
    return Option(metavar=metavar, help=help_, rich_help_panel="Raise the budget (operators)")


@commands.add
def retry(
    shell: Shell,
    case: CaseId,
    reason: OptionalReason = None,
    key: Key = None,
    steps: Annotated[int | None, _raising("N", "The new limit on steps.")] = None,
    model_calls: Annotated[int | None, _raising("N", "The new limit on model calls.")] = None,
    tokens: Annotated[int | None, _raising("N", "The new limit on tokens.")] = None,
    spend: Annotated[str | None, _raising("AMOUNT", "The new limit on spend.")] = None,
    deadline: Annotated[str | None, _raising("DURATION", "The new deadline, from the case's start.")] = None,
    shared_spend: Annotated[list[str] | None, _raising("NAME=AMOUNT", "A shared budget's, for this case.")] = None,
    shared_model_calls: Annotated[list[str] | None, _raising("NAME=N", "A shared budget's, for this case.")] = None,
) -> None:
    """Reopen a blocked, failed or rejected case, or raise its budget."""
    spends, calls = _by_name("--shared-spend", shared_spend), _by_name("--shared-model-calls", shared_model_calls)
    budget = Budget(
        steps=steps,
        model_calls=model_calls,
        tokens=tokens,
        spend=None if spend is None else inputs.amount_from("--spend", spend),
        deadline=None if deadline is None else duration("--deadline", deadline),
        shared=tuple(
            SharedBudget(name, spend=spends.get(name), model_calls=int(calls[name]) if name in calls else None)
            for name in spends | calls
        ),
    )
    raised = None if budget == Budget(steps=None, model_calls=None) else budget
    _act(shell, Act("retry", reason=reason, budget=raised, key=key), case)


def _by_name(option: str, given: list[str] | None) -> dict[str, Decimal]:
    pairs = [each.rpartition("=") for each in given or ()]
    if not all(name.strip() for name, _, _ in pairs):
        raise InvalidAnswer(f"{option} takes a budget's name and its limit, such as team=500.")
    return {name.strip(): inputs.amount_from(option, number) for name, _, number in pairs}


@commands.add
def cancel(shell: Shell, case: CaseId, reason: OptionalReason = None) -> None:
    """Cancel a case. If an effect that ran has a compensation, that is offered for approval."""
    _act(shell, Act("cancel", reason=reason), case)


@commands.add
def comment(
    shell: Shell, case: CaseId, text: Annotated[str, Argument(metavar="TEXT", help="The comment.")], key: Key = None
) -> None:
    """Leave a note for a case's other people. It changes nothing."""
    _act(shell, Act("comment", text=text, key=key), case)


@commands.add
def reassign(
    shell: Shell,
    request: RequestId,
    to: Annotated[str, Option(metavar="NAME", help=FIELD_DESCRIPTIONS["to"])],
    to_roles: Annotated[list[str] | None, Option("--to-role", metavar="ROLE", help="A role that they hold.")] = None,
    reason: OptionalReason = None,
) -> None:
    """Hand a request to someone who meets its rule or, as an operator, to someone else."""
    _act(shell, Act("reassign", request, reason=reason, to=Actor(to, to_roles or (), tenant=shell.tenant)))


@commands.add
def retract(shell: Shell, request: RequestId, reason: OptionalReason = None) -> None:
    """Take back your approval, while the request still needs others."""
    _act(shell, Act("retract", request, reason=reason))
