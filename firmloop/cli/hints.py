"""The command that takes a case on from where it stands."""

import shlex

from rich.text import Text

from firmloop.cases.request_types import InteractionType
from firmloop.cases.sessions import Status
from firmloop.cases.views import Case, Request
from firmloop.cli.shell import Shell
from firmloop.presentation.formatting import inline

_ANSWERS = {InteractionType.CONFIRM: "yes|no", InteractionType.REVIEW_DIFF: "yes|no", InteractionType.FORM: "JSON"}


def awaits_message(case: Case) -> bool:
    return case.status == Status.WAITING and case.pending is None and not (case.wake_at or case.waiting_for)


def is_asked(shell: Shell, request: Request) -> bool:
    return request.audience.admits(shell.actor) and not shell.actor.is_among(request.approvers)


def next_step(shell: Shell, case: Case) -> list[Text]:
    who = _same_actor(shell)
    if request := case.pending:
        words = _answering(request)
        who = who if is_asked(shell, request) else _someone_asked(request)
    elif case.status == Status.FAILED:
        words = f"retry {shlex.quote(case.id)}"
    elif case.status == Status.REJECTED:
        return [Text(f"An operator can reopen it: firmloop retry {inline(shlex.quote(case.id))}", "dim")]
    elif signal := next((each for each in case.waiting_for if each.kind == "signal"), None):
        words, who = f"signal {shlex.quote(case.id)} {signal.name} VALUE", ["--as", "NAME", "--role", *signal.roles]
    elif pending := next((each for each in case.waiting_for if each.kind == "confirmation"), None):
        words, who = "confirm REFERENCE --performed|--not-performed", ["--as", "NAME", "--role", *pending.roles]
    elif any(each.kind == "suspension" for each in case.waiting_for):
        return [Text("An operator can release it: firmloop suspensions, and then firmloop unsuspend", "dim")]
    elif stopped := [status for each in case.children.values() for status in each.stopped]:
        return [_listing(f"Its {status} children", shell, case, "--status", status) for status in stopped]
    elif case.status == Status.RUNNING or case.wake_at or case.waiting_for:
        words, who = "worker", []
    elif awaits_message(case):
        words = f"send {shlex.quote(case.id)} TEXT"
    else:
        return []
    lines = [_command("Next", words, [*who, *_same_domains(shell), *_same_place(shell)])]
    if any(each.kind == "children" for each in case.waiting_for):
        lines.append(_listing("Its children", shell, case))
    return lines


def _listing(label: str, shell: Shell, parent: Case, *filters: str) -> Text:
    # With no --domain, which would filter the list.
    return _command(label, "cases", ["--parent", parent.id, *filters, *_same_actor(shell), *_same_place(shell)])


def _command(label: str, words: str, options: list[str]) -> Text:
    command = f"firmloop {words} {shlex.join(options)}".rstrip()
    return Text.assemble((f"{label}: ", "bold"), inline(command))


def _answering(request: Request) -> str:
    quoted = shlex.quote(request.id)
    if request.kind == "interaction":
        return f"answer {quoted} {_ANSWERS.get(request.type, 'OPTION' if request.options else 'TEXT')}"
    if request.kind == "resolution":
        return f"resolve {quoted} --performed|--not-performed --reason TEXT"
    return f"approve {quoted}"


def _same_actor(shell: Shell) -> list[str]:
    roles = [word for role in shell.roles or () for word in ("--role", role)]
    return ["--as", shell.as_name, *roles] if shell.as_name else roles


def _someone_asked(request: Request) -> list[str]:
    users, roles = request.audience.users, request.audience.roles
    return ["--as", users[0]] if users else ["--as", "NAME", "--role", roles[0]] if roles else []


def _same_domains(shell: Shell) -> list[str]:
    return [word for spec in shell.domain_specs or () for word in ("--domain", spec)]


def _same_place(shell: Shell) -> list[str]:
    words = ["--tenant", shell.tenant] if shell.tenant else []
    if shell.store is None:
        return words
    return [*words, "--store", shell.store if shell.store.startswith("sqlite") else "URL"]  # It may hold a password.
