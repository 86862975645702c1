"""Files of JSON Lines."""

from collections.abc import Iterator
from os import PathLike
from typing import Any

import orjson

from firmloop.cases.errors import InvalidAnswer, LimitExceeded

File = str | PathLike[str]
LONGEST_LINE = 128 << 20


def read_lines(path: File) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with the number of its line."""
    number = 0
    try:
        with open(path, encoding="utf-8-sig") as file:
            while line := file.readline(LONGEST_LINE):
                number += 1
                if len(line) == LONGEST_LINE:
                    raise LimitExceeded(f"Line {number} of {path} is longer than {LONGEST_LINE:,} characters.")
                if not line.isspace():
                    yield number, _object(line)
    except OSError as error:
        raise InvalidAnswer(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise InvalidAnswer(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError:
        raise InvalidAnswer(f"Line {number} of {path} is not a JSON object, as each line must be.") from None


def _object(line: str) -> dict[str, Any]:
    if not isinstance(found := orjson.loads(line), dict):
        raise ValueError
    return found


def line(data: Any) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_APPEND_NEWLINE)
