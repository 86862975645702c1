"""Commands that keep a store going: due timers, workers and migrations."""

import os
import signal
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from firmloop.cases.events import CaseEvent
from firmloop.cases.sessions import CaseState, Status
from firmloop.cases.time import moment
from firmloop.cli import domains
from firmloop.cli.command_group import Commands
from firmloop.cli.durations import duration
from firmloop.cli.shell import Shell
from firmloop.cli.text import plain
from firmloop.ledger.stores import migrations
from firmloop.presentation.formatting import stamp

if TYPE_CHECKING:
    from firmloop.runtime.runtime import Runtime

commands = Commands("Keep cases moving")

Concurrency = Annotated[int, Option(min=1, max=1000, metavar="N", help="The most cases to run at once.")]
Lease = Annotated[str, Option(metavar="DURATION", help="How long a silent worker keeps a step.")]
_STOPPING = (signal.SIGINT, signal.SIGTERM)


def _runtime(shell: Shell, lease: timedelta) -> "Runtime":
    runtime = shell.runtime(*domains.to_keep_moving(shell.domain_specs), lease=lease)

    def log(case: CaseState, events: Sequence[CaseEvent]) -> None:
        if case.workflow.status != Status.RUNNING:
            kinds = ", ".join(dict.fromkeys(event.kind for event in events))
            shell.note(f"{stamp(moment(events[-1].at))}  {case.id}  {case.workflow.shown_status}  ({kinds})")

    if not shell.as_json:
        runtime._services.listeners.append(log)
    return runtime


def _notify(shell: Shell, runtime: "Runtime") -> None:
    if not any(name.startswith("FIRMLOOP_NOTIFY") and value.strip() for name, value in os.environ.items()):
        return
    try:
        from firmloop.server.notifications import Notifications
    except ModuleNotFoundError:
        shell.fail("FIRMLOOP_NOTIFY is set, and needs the server's packages. Run: pip install 'firmloop[server]'")
    notifications = Notifications.from_environment()
    shell.resources.enter_context(notifications.in_background(runtime.ledger))
    if names := [receiver.name for receiver in notifications.receivers]:
        shell.note(f"Notifying {', '.join(names)}.")


def _report(shell: Shell, runtime: "Runtime", ran: int) -> None:
    names = list(runtime._services.adapters)
    said = f"Ran {ran} due {'case' if ran == 1 else 'cases'} of {', '.join(names)}."
    shell.emit({"ran": ran, "domains": names}, lambda _: plain(said))


@commands.add
def tick(shell: Shell, concurrency: Concurrency = 4, lease: Lease = "60s") -> None:
    """Do all that is due now: deadlines, retries and abandoned steps."""
    runtime = _runtime(shell, duration("--lease", lease))
    _report(shell, runtime, runtime.tick(concurrency))


@commands.add
def worker(
    shell: Shell,
    concurrency: Concurrency = 4,
    lease: Lease = "60s",
    poll: Annotated[str, Option(metavar="DURATION", help="How often to look for due cases when idle.")] = "1s",
) -> None:
    """Do what falls due and notify, until stopped. Any number may share a store."""
    from firmloop.runtime.worker import Worker

    if not 0 < (seconds := duration("--poll", poll).total_seconds()) <= 86400:
        shell.fail("--poll must be more than zero and at most a day.")
    runtime = _runtime(shell, duration("--lease", lease))
    _notify(shell, runtime)
    working = Worker(runtime.loop, concurrency)

    def stop(*_: object) -> None:
        for number in _STOPPING:
            signal.signal(number, signal.SIG_DFL)
        working.stop()

    for number in _STOPPING:
        shell.resources.callback(signal.signal, number, signal.signal(number, stop))
    shell.note(
        f"Working on {', '.join(runtime._services.adapters)} in {runtime.ledger.database.name}. "
        "Ctrl-C or SIGTERM stops once the cases under way have paused; a second one stops at once."
    )
    _report(shell, runtime, working.run(seconds))


@commands.add
def rollback(
    shell: Shell,
    domain: Annotated[str, Argument(metavar="DOMAIN", help="The domain's name.")],
    to: Annotated[str, Option(metavar="CODE", help="The id of the code, as its OutdatedCode error gives it.")],
) -> None:
    """Let earlier code take over the cases of later code. For operators."""
    from firmloop.loop.code_versions import roll_back

    name, code = domain.strip(), to.strip().lower()
    roll_back(shell.reader().ledger, name, code, shell.actor)
    shell.emit({"domain": name, "code": code}, lambda _: plain(f"The code {code} is now the newest of {name}."))


@commands.add
def migrate(shell: Shell) -> None:
    """Set up a store, or bring its tables up to date."""
    from firmloop.ledger.checkpoints import Checkpointer

    ledger = shell.reader().ledger
    Checkpointer(ledger).set_up()  # So that later processes need no right to create tables.
    store = {"store": ledger.database.name, "id": ledger.store_id, "format": len(migrations())}
    shell.emit(store, lambda _: plain(f"The store {store['store']} is up to date, at format {store['format']}."))
