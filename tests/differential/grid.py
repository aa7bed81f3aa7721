"""What the comparisons with Hive and with Pig share: files of calls, runs, kept answers and the report."""

import argparse
import hashlib
import os
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

PLACEHOLDER = re.compile(r"\{([a-z]+)\}")


def option_parser(description: str, system: str, calls: Path, forms: list[str], rows: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("real", help=f"the command that starts the real {system}")
    parser.add_argument("--skep", default=f"skep {system.lower()}", help="the command that starts skep")
    parser.add_argument("--calls", nargs="+", type=Path, default=sorted(calls.glob("*.txt")), help="files of calls")
    parser.add_argument("--only", default="", help="a regular expression that chooses among the calls")
    parser.add_argument("--keep", type=Path, help=f"a folder that keeps {system}'s answers for the next run")
    parser.add_argument("--zone", default="America/Los_Angeles")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=rows, help="the size of the table")
    parser.add_argument("--forms", nargs="+", choices=forms, default=forms, help="how to give the arguments")
    return parser


def calls_in(path: Path, only: str) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#") and re.search(only, line)]


def output(command: str, arguments: list[str], zone: str) -> bytes:
    with tempfile.TemporaryDirectory() as home:
        result = subprocess.run(
            [*shlex.split(command), *arguments],
            env=os.environ | {"TZ": zone, "SKEP_HOME": home},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    return result.stdout


def kept(store: Path, question: str) -> Path:
    """The real system takes minutes, so its answer to each question has a file."""
    store.mkdir(parents=True, exist_ok=True)
    return store / hashlib.sha256(question.encode()).hexdigest()


def kept_output(store: Path, question: str, ask: Callable[[], bytes]) -> bytes:
    answer = kept(store, question)
    if not answer.exists():
        answer.write_bytes(ask())
    return answer.read_bytes()


def report(values: int, queries: int, differing: Counter[str]) -> int:
    """Gives the exit status."""
    print(f"{values} values compared; {differing.total()} of {queries} queries differ")
    for kind, count in differing.most_common():
        print(f"{count:6}  {kind}")
    return 1 if differing else 0
