"""Static tokens, for small teams: given in code, or kept in a CSV file."""

import csv
import hashlib
import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from firmloop.cases.errors import FirmloopError
from firmloop.cases.people import Actor
from firmloop.server.errors import Misconfigured, Unavailable

SHORTEST_TOKEN = 16
_LARGEST_FILE = 8 << 20
_log = logging.getLogger("firmloop")


class Tokens:
    def __init__(self, actors: Mapping[str, Actor]) -> None:
        self._actors = {_digest(_checked(token)): actor for token, actor in actors.items()}

    def actor(self, token: str) -> Actor | None:
        return self._actors.get(_digest(token))

    def has_name(self, key: str) -> bool:
        """Whether a token's holder has this `scoped_key`."""
        return self.holder(key) is not None

    def holder(self, key: str) -> Actor | None:
        """Find a token's holder by their `scoped_key`."""
        return next((actor for actor in self._actors.values() if actor.scoped_key == key), None)


class TokenFile(Tokens):
    """A CSV file with the columns name, token, roles and, if wanted, tenant. A change holds from the next request."""

    def __init__(self, path: str | Path) -> None:
        self._path = Path(path).expanduser().absolute()
        self._read: tuple[int, ...] | None = None
        self._refresh()

    def actor(self, token: str) -> Actor | None:
        self._check_current()
        return super().actor(token)

    def holder(self, key: str) -> Actor | None:
        self._check_current()
        return super().holder(key)

    def _check_current(self) -> None:
        try:
            self._refresh()
        except Misconfigured as error:
            # The edit that broke the file may have been meant to revoke a token, so the old ones do not stand in.
            _log.error("%s", error)
            raise Unavailable("The server's token file cannot be read. Its log says why.") from None

    def _refresh(self) -> None:
        try:
            stat = self._path.stat()
            if (version := (stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size)) == self._read:
                return
            if stat.st_size > _LARGEST_FILE:
                raise Misconfigured("it is larger than 8 MiB.")
            super().__init__(_parse(self._path.read_text(encoding="utf-8-sig")))
            self._read = version
        except UnicodeDecodeError:
            raise Misconfigured(f"The token file {self._path} is not UTF-8. Save it as CSV UTF-8.") from None
        except (OSError, csv.Error, Misconfigured) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise Misconfigured(f"The token file {self._path} cannot be used: {cause}") from None


def _digest(token: str) -> bytes:
    # Looking up a hash takes no longer for a near miss.
    return hashlib.sha256(token.strip().encode(errors="replace")).digest()


def _checked(token: str) -> str:
    if not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", token.strip()):
        raise Misconfigured(
            f"A token needs at least {SHORTEST_TOKEN} ASCII characters, and no spaces. "
            "Make one with: openssl rand -hex 24"
        )
    return token.strip()


def _parse(text: str) -> dict[str, Actor]:
    actors: dict[str, Actor] = {}
    for line, row in _rows(text.split("\n")):
        try:
            if "#" in row.get("roles", ""):  # Its words would be taken for roles.
                raise Misconfigured("A comment needs a line of its own.")
            roles = re.findall(r"[^\s,;|]+", row.get("roles", ""))
            actor = Actor(row.get("name", ""), roles, tenant=row.get("tenant", "").strip() or None)
            if actors.setdefault(_checked(row.get("token", "")), actor) != actor:
                raise Misconfigured("An earlier line has the same token.")
        except FirmloopError as error:
            raise Misconfigured(f"line {line}: {error}") from None
    return actors


def _rows(lines: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    start, delimiter, columns = _header(lines)
    rows = csv.reader((f"{line}\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True)
    for cells in rows:
        filled = [cell.strip() for cell in cells if cell.strip()]
        if not filled or filled[0].startswith("#") or _columns(cells) == columns:
            continue
        if any("\n" in cell for cell in cells):  # The lines after it would be taken for roles.
            raise Misconfigured(f"a quotation mark is left open, up to line {start + rows.line_num}.")
        if "tenant" in columns[len(cells) :]:  # Its holder would pass for someone of no tenant.
            raise Misconfigured(f"line {start + rows.line_num} has no cell for the tenant. Leave it empty for none.")
        row, more = dict(zip(columns, cells, strict=False)), cells[len(columns) :]
        if columns[-1] == "roles":  # People type a list of roles without quoting it.
            row["roles"] = " ".join([row.get("roles", ""), *more])
        elif any(map(str.strip, more)):
            raise Misconfigured(
                f"line {start + rows.line_num} has more cells than the header. Put spaces between roles."
            )
        yield start + rows.line_num, row


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its columns. A title or comments may stand above it."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            columns = _columns(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            if all(columns.count(name) == 1 for name in ("name", "token", "roles")):
                return number, delimiter, columns
    raise Misconfigured("it needs the header line name,token,roles")


def _columns(cells: list[str]) -> list[str]:
    return [{"role": "roles", "tenants": "tenant"}.get(name := cell.strip().lower(), name) for cell in cells]
