"""Each package that the source imports is declared, and LangGraph is bound to what the tests run on."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
DECLARED = [Requirement(each) for each in (*PROJECT["dependencies"], *EXTRAS["agents"], *EXTRAS["server"])]


def imported():
    for file in (ROOT / "firmloop").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
                yield from (name.partition(".")[0] for name in names)


def test_each_imported_package_is_declared():
    declared, providers = {canonicalize_name(each.name) for each in DECLARED}, packages_distributions()
    packages = set(imported()) - sys.stdlib_module_names - {"firmloop", "pytest"}  # Only pytest loads the plugin.
    assert [name for name in packages if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))] == []


def test_no_later_minor_version_of_langgraph_is_allowed_than_the_one_under_test():
    for requirement in (each for each in DECLARED if each.name.startswith("langgraph")):
        major, minor, *_ = Version(version(requirement.name)).release
        assert f"{major}.{minor + 1}" not in requirement.specifier, requirement
