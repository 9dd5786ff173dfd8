"""Run Wythe from a checkout, in an environment that this script makes and keeps in .venv.

python run.py demo      or any other `wythe` command
python run.py test      the tests; further arguments go to pytest
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "constraints.txt"


def install(extra: str = "") -> bool:
    """Does nothing if this was installed from the same pins before."""
    wanted = hashlib.sha256(PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extra or 'base'}"
    if stamp.exists() and stamp.read_text("ascii") == wanted:
        return True
    if not any(ENVIRONMENT.glob("installed-*")):
        venv.create(ENVIRONMENT, with_pip=True)
    package = f".[{extra}]" if extra else "."
    print(f"Installing {package} into .venv, which takes a minute or two.", file=sys.stderr)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-c", PINS.name, "-e", package], cwd=ROOT, stdout=sys.stderr):
        return False
    stamp.write_text(wanted, "ascii")
    return True


def hand_over(*arguments: str) -> int:
    """Ctrl-C and SIGTERM are the program's to handle, so that it can stop cleanly."""
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    is_test = arguments[:1] == ["test"]
    if not install("dev" if is_test else ""):
        return 1
    if arguments[:1] != ["demo"]:
        for extra in ("ifc", "scan"):
            if not install(extra):
                print(f"The {extra} extra does not install here. Going on.", file=sys.stderr)
    if not is_test:
        return hand_over("-P", "-m", "cli", *arguments)
    os.chdir(ROOT)
    in_parallel = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadfile"]
    return hand_over("-m", "pytest", *in_parallel, *arguments[1:])


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036  (this script is the first thing that runs)
        sys.exit("Wythe needs Python 3.11 or later.")
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
