"""Installs the committed tree in the ways that users do, outside the checkout, and runs the demo from each install."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
UV = (sys.executable, "-m", "uv", "--quiet")
USERS_MODULES = ("tools", "graph", "nodes", "policy")
NOT_IN_THE_CORE = ("fastapi", "langchain", "langgraph_api", "pytest")
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("FIRMLOOP_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_", "PYTHONPATH", "VIRTUAL_ENV"))
}


def run(*command, cwd=None, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | variables, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def find_python(version, scratch):
    """A path, or else the bare version, for uv to download."""
    if shutil.which("pyenv"):
        for python in Path(run("pyenv", "root").strip()).glob(f"versions/{version}.*/bin/python"):
            return python
    found = subprocess.run([*UV, "python", "find", "--system", version], capture_output=True, text=True)
    if found.returncode == 0:
        return found.stdout.strip()
    if shutil.which("micromamba"):
        prefix = scratch / f"python{version}"
        if not prefix.exists():
            run("micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", f"python={version}")
        return prefix / "bin/python"
    return version


def check_files(site_packages, expected):
    if missing := [name for name in expected if not (site_packages / name).is_file()]:
        sys.exit(f"The install lacks {', '.join(missing)}")
    if extra := [name for name in (*USERS_MODULES, *NOT_IN_THE_CORE) if (site_packages / name).exists()]:
        sys.exit(f"The core install should not bring {', '.join(extra)}")


def check_demo(project):
    for name in USERS_MODULES:
        (project / f"{name}.py").write_text(f'raise SystemExit("Firmloop imported the user\'s own {name}.py")\n')
    if not run(project / ".venv/bin/firmloop", "demo", cwd=project, PYTHONPATH=str(project)).strip():
        sys.exit("The demo printed nothing")


def check_new_project(project):
    firmloop, task = project / ".venv/bin/firmloop", '{"order_id": "7", "cents": 1200}'
    run(firmloop, "init", "shop", cwd=project)
    if "Refund the customer" not in run(
        firmloop, "start", "refunds.py", "--as=ann", "--task", task, cwd=project / "shop"
    ):
        sys.exit("The project from `firmloop init` asked for no approval")


def main(scratch):
    source = scratch / "source"
    run("git", "clone", "--quiet", CHECKOUT, source)
    package_files = run("git", "ls-files", "-z", "firmloop", cwd=source).split("\0")[:-1]
    run(*UV, "build", "--out-dir", scratch / "dist", source)  # Builds the wheel from the sdist, so it checks both.
    (wheel,) = (scratch / "dist").glob("*.whl")
    installs = [
        ("the wheel", "3.11", [wheel, "--constraint", source / "constraints.txt"]),
        ("a git URL", "3.13", [f"firmloop @ git+{source.as_uri()}"]),
        # Naming pyproject.toml is what makes the wheel's dependencies count as direct.
        ("the lowest versions allowed", "3.11", [wheel, "-r", source / "pyproject.toml", "--resolution=lowest-direct"]),
    ]
    for number, (title, version, arguments) in enumerate(installs):
        print(f"Installing from {title} on Python {version}", flush=True)
        project = scratch / f"user's project {number}"
        project.mkdir()
        run(*UV, "venv", "--python", find_python(version, scratch), cwd=project)
        run(*UV, "pip", "install", "--python", project / ".venv/bin/python", *arguments, cwd=project)
        check_files(project / f".venv/lib/python{version}/site-packages", package_files)
        check_demo(project)
        check_new_project(project)
    print(f"Each install holds all {len(package_files)} files of the package, and runs the demo and a new project.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="firmloop-install-") as folder:
        main(Path(folder))
