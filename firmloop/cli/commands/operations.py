"""Commands for those who look after a store. None waits for LangGraph to import."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, TypeVar

import typer
from rich.text import Text
from typer import Argument, Option

from firmloop.cases.errors import InvalidAnswer
from firmloop.cli.command_group import Commands
from firmloop.cli.durations import duration
from firmloop.cli.filters import only_domain
from firmloop.cli.shell import ExitCode, Shell
from firmloop.cli.text import joined, plain, section
from firmloop.operations.export import verify_export
from firmloop.operations.removal import Pruning
from firmloop.operations.verify import LISTED, Verification
from firmloop.presentation.formatting import inline

T = TypeVar("T")
if TYPE_CHECKING:
    from firmloop.operations.replay import Replay

commands = Commands("Look after a store")


Cases = Annotated[list[str] | None, Argument(metavar="[CASE]...", help="By default every case.", show_default=False)]
Heads = Annotated[Path | None, Option(metavar="FILE", help="Head hashes that `firmloop heads` wrote earlier.")]
Limit = Annotated[int, Option(min=1, metavar="N", help="The most findings to list. All are counted.")]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="A new file. By default standard output.")
]
Reason = Annotated[str | None, Option(metavar="TEXT", help="Stays in the chain: a ticket's number, nothing personal.")]
Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]


@commands.add
def verify(
    shell: Shell,
    cases: Cases = None,
    file: Annotated[Path | None, Option("--file", metavar="FILE", help="Check an export, with no store.")] = None,
    heads: Heads = None,
    limit: Limit = LISTED,
) -> None:
    """Check each chain, each payload, and that what is stored follows from the events."""
    if file is not None and cases:
        shell.fail("An export is checked whole. Leave out the case ids.")
    if file is not None:
        report, source = verify_export(file, heads=heads, limit=limit), str(file)
    else:
        reader = shell.reader()
        report = reader.verify(*cases or (), heads=heads, limit=limit, tenant=shell.tenant)
        source = reader.ledger.database.name
    if report.ok and not report.cases:  # A mistyped path would otherwise pass for a sound store.
        shell.fail(f"{source} holds no case, so nothing was verified.")
    shell.emit(report, _verification_lines)
    _exit_unless(report.ok)


@commands.add
def heads(shell: Shell, output: Output = None) -> None:
    """Write each case's latest hash. Kept away from the database, they let verify see what was removed."""
    count = _written(shell, output, lambda file: shell.reader().write_heads(file, tenant=shell.tenant))
    _report(shell, output, {"cases": count}, f"Wrote the heads of {_many(count, 'case')}.")


@commands.add
def export(
    shell: Shell,
    cases: Cases = None,
    output: Output = None,
    content: Annotated[bool, Option(help="Without it, only the chains: who did what, and when.")] = True,
) -> None:
    """Write cases as JSON Lines, which verify --file checks without the store. Here --domain NAME filters."""
    reader, domain = shell.reader(), only_domain(shell)
    done = _written(
        shell,
        output,
        lambda file: reader.export(file, *cases or (), domain=domain, content=content, tenant=shell.tenant),
    )
    _report(shell, output, done, f"Exported {_many(done.cases, 'case')} with {_many(done.events, 'event')}.")


@commands.add
def replay(
    shell: Shell,
    cases: Cases = None,
    waiting: Annotated[bool, Option("--waiting", help="Only say which unfinished cases would be affected.")] = False,
    limit: Limit = LISTED,
) -> None:
    """Run recorded cases against today's domains, calling no lookup, model or effect. Run it before a deploy."""
    report = shell.reader().replay(
        *cases or (), domains=shell.domains(), waiting=waiting, limit=limit, tenant=shell.tenant
    )
    shell.emit(report, lambda found: _replay_lines(found, waiting=waiting))
    _exit_unless(report.ok)


@commands.add
def erase(
    shell: Shell,
    cases: Annotated[list[str], Argument(metavar="CASE...", help="Cases that have ended.")],
    reason: Reason = None,
    yes: Yes = False,
) -> None:
    """Delete the content of cases for good, in checkpoints too. Their chains stay, and still verify."""
    reader, actor = shell.reader(), shell.actor
    _confirm(shell, yes, f"Erase the content of {_many(len(set(cases)), 'case')} in {reader.ledger.database.name}")
    count = reader.erase(*cases, by=actor, reason=reason)
    already = " The rest had been erased before." if count < len(set(cases)) else ""
    shell.emit({"erased": count}, lambda _: f"Erased {_many(count, 'case')}.{already}")


@commands.add
def prune(
    shell: Shell,
    older_than: Annotated[str, Option(metavar="DURATION", help="Ended this long ago, such as 90d.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Only count.")] = False,
    heads: Heads = None,
    reason: Reason = None,
    yes: Yes = False,
) -> None:
    """Erase old cases and drop their events. Their ids stay used. Here --domain NAME filters."""
    age, reader, actor = duration("--older-than", older_than), shell.reader(), shell.actor
    _confirm(shell, yes or dry_run, f"Prune what ended {older_than.strip()} ago in {reader.ledger.database.name}")
    done = reader.prune(age, actor, domain=only_domain(shell), reason=reason, heads=heads, dry_run=dry_run)
    shell.emit(done, lambda found: _pruning_lines(found, "Would prune" if dry_run else "Pruned"))


def _confirm(shell: Shell, yes: bool, question: str) -> None:
    if shell.interactive and not yes:
        typer.confirm(f"{inline(question)}? It cannot be undone.", abort=True)


def _exit_unless(ok: bool) -> None:
    if not ok:
        raise typer.Exit(ExitCode.FOUND)


def _written(shell: Shell, path: Path | None, write: Callable[[BinaryIO], T]) -> T:
    """A file is for its owner alone, and never replaces one: an earlier export or list of heads is evidence."""
    if path is None:
        result = write(shell.stdout.buffer)
        shell.stdout.buffer.flush()
        return result
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            try:
                result = write(file)
                file.flush()
                os.fsync(file.fileno())
            except BaseException:
                path.unlink()
                raise
    except OSError as error:
        raise InvalidAnswer(f"{path} cannot be written: {error.strerror}.") from None
    return result


def _report(shell: Shell, output: Path | None, view: object, summary: str) -> None:
    if output is not None:
        shell.emit(view, lambda _: summary)
    elif not shell.as_json:
        shell.note(summary)


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(title: str, total: int, lines: list[str]) -> list[Text]:
    more = [Text(f"and {total - len(lines):,} more: raise --limit", "dim")] if total > len(lines) else []
    return section(title, [*(Text(inline(line)) for line in lines), *more])


def _verification_lines(report: Verification) -> Text:
    findings = [f"{each.case_id}: {each.message}" if each.case_id else each.message for each in report.findings]
    gone = f" ({report.erased:,} erased, {report.pruned:,} pruned)" if report.erased or report.pruned else ""
    verdict = "all verify" if report.ok else _many(report.faulty, "fault")
    summary = f"Checked {_many(report.cases, 'case')}{gone} and {_many(report.events, 'event')}: {verdict}."
    lines = [*_listed("Faults", report.faulty, findings), Text(summary, "green" if report.ok else "red")]
    if not report.content:
        lines.append(Text("The export holds no content, so only its chains were checked.", "dim"))
    if not report.keyed:
        lines.append(Text("With no FIRMLOOP_AUDIT_KEY, a rewritten chain shows only against --heads.", "dim"))
    return joined(lines)


def _replay_lines(report: "Replay", *, waiting: bool) -> Text:
    differences = [
        f"{each.case_id}, event {each.seq}: was {each.recorded}; now {each.today}" for each in report.differences
    ]
    touches = [f"{each.case_id} ({each.status}): {each.message}" for each in report.touches]
    past = "" if waiting else f" and {_many(report.decisions, 'Decision')}"
    differ = "" if waiting else f"{report.differing:,} would go differently, "
    summary = f"Replayed {_many(report.cases, 'case')}{past}: {differ}{report.touched:,} unfinished would be affected."
    left_out = [f"{count:,} of the domain {name}, which is not loaded" for name, count in report.unloaded.items()]
    left_out += [f"{report.erased:,} erased or pruned"] if report.erased else []
    return joined(
        [
            *_listed("First Decisions that would differ", report.differing, differences),
            *_listed("Unfinished cases that would be affected", report.touched, touches),
            Text(summary, "green" if report.ok else "yellow"),
            *(plain(f"Left out: {each}.", "dim") for each in left_out),
        ]
    )


def _pruning_lines(done: Pruning, verb: str) -> Text:
    kept = [plain(f"Kept {count:,} that {why}.") for why, count in done.kept.items()]
    return joined([plain(f"{verb} {_many(done.pruned, 'case')} with {_many(done.events, 'event')}."), *kept])
