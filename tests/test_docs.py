"""The manual's examples run, and its links lead somewhere.

The `python` blocks of a page run as one program, in an empty folder, with no network and no model.
If they define tests, pytest runs those too. A fragment that cannot run alone is fenced as `py`.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

OFFLINE = """
import sys

def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "localhost", "127.0.0.1", "::1", b"localhost", b"127.0.0.1"):
        raise RuntimeError(f"An example in the manual may not reach {host}")

sys.addaudithook(refuse_other_hosts)
"""


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8-sig"))


def program(page):
    """The page's examples, each on the line where it stands, so that a traceback points into the page."""
    lines = []
    for token in tokens(page):
        if token.type == "fence" and token.info.split()[:1] == ["python"]:
            lines += ["\n"] * (token.map[0] + 1 - len(lines))
            lines += token.content.splitlines(keepends=True)
    return "".join(lines)


def run_examples(page, scratch):
    source, folder = program(page), scratch / "empty"
    folder.mkdir()
    script = scratch / "page.py"
    script.write_text(source, encoding="utf-8")
    (scratch / "sitecustomize.py").write_text(OFFLINE)
    runner = ["-m", "pytest", "-q"] if re.search(r"^def test_", source, re.MULTILINE) else []
    return subprocess.run(
        [sys.executable, *runner, script],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(scratch)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=180,
    )


def links(page):
    for block in tokens(page):
        for token in block.children or [block]:
            if token.type.startswith("html"):
                yield from re.findall(r'\b(?:href|src|srcset)="([^"]+)"', token.content)
            elif target := token.attrs.get("href") or token.attrs.get("src"):
                yield target


def anchors(page):
    """The names that GitHub gives to the page's headings."""
    found, seen = tokens(page), Counter()
    for opening, heading in pairwise(found):
        if opening.type == "heading_open":
            text = "".join(token.content for token in heading.children if token.type in ("text", "code_inline"))
            name = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            yield f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1


def broken_links(page):
    for link in links(page):
        parts = urlsplit(link)
        if parts.scheme or parts.netloc:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        names_a_heading = parts.fragment and target.suffix == ".md"
        if not target.exists() or (names_a_heading and unquote(parts.fragment) not in anchors(target)):
            yield link


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", [page for page in PAGES if program(page)], ids=name)
def test_the_examples_run(page, tmp_path):
    done = run_examples(page, tmp_path)
    assert done.returncode == 0, f"The lines of page.py are those of {name(page)}.\n{done.stdout}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name)
def test_relative_links_resolve(page):
    assert list(broken_links(page)) == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    listed = {index.parent / urlsplit(link).path for link in links(index)}
    assert set(PAGES) - listed == {ROOT / "README.md", index}


@pytest.mark.parametrize(
    ("last_block", "complaint"),
    [
        ("assert cents == 6", 'page.py", line 10'),
        ("def test_cents():\n    assert cents == 6", "page.py:11: AssertionError"),
        ("import sys; sys.audit('socket.connect', None, ('elsewhere.invalid', 443))", "may not reach"),
    ],
    ids=["statement", "test", "network"],
)
def test_a_wrong_example_is_caught(tmp_path, last_block, complaint):
    page = tmp_path / "page.md"
    page.write_text(f"```python\ncents = 5\n```\n\n```py\na fragment\n```\n\n```python\n{last_block}\n```\n")
    done = run_examples(page, tmp_path)
    assert done.returncode != 0
    assert complaint in done.stdout


def test_a_wrong_link_is_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text('# The `when=` rule\n\n[a](#the-when-rule) [b](page.md#gone) [c](gone.md) <img src="gone.svg">\n')
    assert list(broken_links(page)) == ["page.md#gone", "gone.md", "gone.svg"]
