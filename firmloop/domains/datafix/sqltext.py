"""The little that is read from SQL as text. What a statement does is always learnt from SQLite."""

import re
from collections.abc import Iterator
from itertools import pairwise

from firmloop.domains.datafix.errors import BadStatement

_TOKEN = re.compile(
    r"""(?P<blank> \s+ | --[^\n]* | /\*.*?(?:\*/|\Z) )
      | '[^']*'? | "[^"]*"? | `[^`]*`? | \[[^\]]*\]? | \w+ | .""",
    re.VERBOSE | re.DOTALL,
)
_FENCED = re.compile(r"```(?:[ \t]*(?:sqlite3?|sql)\b)?(.*)```", re.DOTALL | re.IGNORECASE)


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def tokens(sql: str) -> Iterator[re.Match[str]]:
    """Everything but spaces and comments."""
    return (token for token in _TOKEN.finditer(sql) if not token["blank"])


def words(sql: str) -> list[str]:
    return [token[0].upper() for token in tokens(sql)]


def tidy(text: str) -> str:
    """Drop what editors, web pages and models put around SQL. Quoted text is left as it is."""
    text = text.strip().removeprefix("\ufeff").strip()
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    return _TOKEN.sub(lambda token: _plain(token[0]) if token["blank"] else token[0], text)


def _plain(blank: str) -> str:
    # To SQLite a no-break space is a letter, and a lone carriage return does not end a comment.
    return blank.replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n")


def only_statement(sql: str) -> str:
    """The one statement in `sql`, without the semicolons and comments around it."""
    if "\0" in sql:
        raise BadStatement("The statement contains a NUL character. Write it as char(0).")
    found = list(tokens(sql))
    body = [token for token in found if token[0] != ";"]
    if not body:
        raise BadStatement("There is no statement. Give one INSERT, UPDATE or DELETE.")
    start, end = body[0].start(), body[-1].end()
    if any(token[0] == ";" and start < token.start() < end for token in found):
        raise BadStatement("There is more than one statement. Give exactly one INSERT, UPDATE or DELETE.")
    return sql[start:end]


def mentions_replace(sql: str) -> bool:
    """Whether REPLACE appears other than as a call of the function."""
    return any(word == "REPLACE" and following != "(" for word, following in pairwise(words(sql)))


def index_parts(create_index: str) -> tuple[list[str], str]:
    """The indexed expressions and the condition of a CREATE INDEX, which no pragma reports."""
    # Comments become spaces, so that a part can be placed inside other SQL.
    sql = _TOKEN.sub(lambda token: " " if token["blank"] else token[0], create_index)
    terms: list[str] = []
    depth = start = 0
    for token in tokens(sql):
        if depth == 1 and token[0] in (",", ")"):
            terms.append(re.sub(r"\b(ASC|DESC)\s*$", "", sql[start : token.start()], flags=re.IGNORECASE))
            start = token.end()
            if token[0] == ")":
                break
        depth += (token[0] == "(") - (token[0] == ")")
        if depth == 1 and token[0] == "(":
            start = token.end()
    return terms, sql[start:].strip()[len("WHERE") :] or "1"
