"""The options by which lists are filtered."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

from typer import Option

from firmloop.cases.labels import parse_labels
from firmloop.cli.domains import is_code, load, name_of
from firmloop.cli.durations import when
from firmloop.cli.shell import Shell
from firmloop.runtime.filters import Filters

Labels = Annotated[list[str] | None, Option("--label", metavar="NAME=VALUE", help="May be repeated; each must match.")]
Search = Annotated[str | None, Option(metavar="WORDS", help="In the title, the labels, the id or the requester.")]
Since = Annotated[str | None, Option(metavar="TIME", help="From this date or time on, in UTC; or from, say, 30d ago.")]
Until = Annotated[str | None, Option(metavar="TIME", help="Before this date or time.")]
Count = Annotated[bool, Option("--count", help="Only say how many there are.")]


def only_domain(shell: Shell) -> str | None:
    """In a list, `--domain` filters. A plain name is enough, and imports nothing."""
    if not shell.domain_specs:
        return None
    spec, *others = shell.domain_specs
    if others:
        shell.fail("A list can be filtered by one --domain only.")
    if is_code(spec):
        return name_of(load(spec))
    shell.domain_specs = None
    return spec.strip()


def shared_filters(
    shell: Shell, labels: list[str] | None, search: str | None, since: str | None, until: str | None
) -> Filters:
    return {
        "domain": only_domain(shell),
        "labels": parse_labels(labels or ()),
        "search": search,
        "since": _time("--since", since),
        "until": _time("--until", until),
    }


def _time(option: str, text: str | None) -> datetime | None:
    found = when(option, text)
    return datetime.now(UTC) - min(found, timedelta(days=36525)) if isinstance(found, timedelta) else found
