"""Commands that tell a case what has happened in the world."""

from typing import Annotated, Any

from typer import Argument, Option

from firmloop.cases.commands import FIELD_DESCRIPTIONS, Act
from firmloop.cli import inputs
from firmloop.cli.command_group import Commands
from firmloop.cli.commands.cases import CaseId, File, Key, OptionalReason
from firmloop.cli.runner import Runner, store_time
from firmloop.cli.shell import Shell

commands = Commands("Report from outside")


def _optional_value(name: str, text: str | None, file: str | None) -> Any:
    if text is None and file is None:
        return None
    inputs.one_of({name: text, "--file": file})
    return inputs.value_from(name, inputs.given_text(text, file), file)


@commands.add
def signal(
    shell: Shell,
    case: CaseId,
    result: Annotated[str, Argument(metavar="SIGNAL", help="Its name in the domain.")],
    value: Annotated[str | None, Argument(metavar="VALUE", help="JSON, or text.")] = None,
    file: File = None,
    key: Key = None,
) -> None:
    """Send a case one of its domain's signals."""
    runner, act = Runner(shell), Act("signal", value=_optional_value("VALUE", value, file), result=result, key=key)
    runner.finish(runner.act(act, case))


@commands.add
def confirm(
    shell: Shell,
    reference: Annotated[str, Argument(metavar="REFERENCE", help=FIELD_DESCRIPTIONS["reference"])],
    performed: Annotated[bool, Option("--performed/--not-performed", help=FIELD_DESCRIPTIONS["performed"])],
    value: Annotated[str | None, Option(metavar="JSON", help="The effect's value: JSON, or text.")] = None,
    file: File = None,
    reason: OptionalReason = None,
) -> None:
    """Report how an effect that was pending ended."""
    runner, given = Runner(shell, shell.domains()), _optional_value("--value", value, file)
    case = runner.run(
        lambda: runner.runtime.confirm(reference, performed=performed, by=shell.actor, value=given, reason=reason)
    )
    runner.present(case, store_time(runner.runtime))  # A no fails the case, and the command has still done its job.
