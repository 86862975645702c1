"""Writing a new project from the files in `project/`."""

import os
import secrets
from importlib.resources import files
from pathlib import Path

from firmloop.cases.errors import Conflict


def scaffold(folder: Path) -> list[str]:
    """Write all of the files, or none if any is in the way. Gives their names."""
    templates = (files("firmloop.cli") / "project").iterdir()
    contents = {
        each.name.removesuffix(".template").replace("dot-", "."): each.read_text(encoding="utf-8")
        for each in templates
        if each.name.endswith(".template")
    }
    people = {"ann": "", "bo": "finance", "cy": "finance operator"}
    rows = [f"{name},fl_{secrets.token_hex(24)},{roles}\n" for name, roles in people.items()]
    contents["tokens.csv"] = "name,token,roles\n" + "".join(rows)
    # A fresh repository often has these two, and the project works without its own.
    kept = [name for name in ("README.md", ".gitignore") if (folder / name).is_file()]
    if in_the_way := sorted(name for name in contents if name not in kept and os.path.lexists(folder / name)):
        raise Conflict(f"{folder} already has {', '.join(in_the_way)}. Nothing was written. Name another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    if "README.md" in kept:
        del contents["README.md"]
    for name, text in contents.items():
        (folder / name).touch(0o600 if name in ("tokens.csv", ".env") else 0o666)
        with (folder / name).open("a", encoding="utf-8") as file:
            file.write(f"\n{text}" if name in kept else text)
    return sorted(contents)
