#!/usr/bin/env python3
"""Prints the processor time for each row that the expressions of functions.txt take in skep and in DuckDB.

With --hive, the real Hive is timed too, by what it reports for each query. All run on one thread.
Each time is that of counting the expression's values, less that of counting its columns.
"""

import argparse
import importlib
import os
import re
import resource
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from engines import TIME_TAKEN

# Only the benchmarks need it, so the type checker must do without.
duckdb = importlib.import_module("duckdb")

HERE = Path(__file__).parent
# The type of each column, and what DuckDB makes it from.
COLUMNS = {
    "n": ("bigint", "(hash(i) % 1700000000)::bigint"),
    "x": ("double", "(hash(i, 1) % 10000000 + 1) / 997"),
    "amount": ("decimal(12,2)", "(hash(i, 2) % 10000000 / 100)::decimal(12,2)"),
    "t": ("timestamp", "make_timestamp(n * 1000000)"),
    "digits": ("string", "(n % 1000000)::varchar"),
    "price": ("string", "amount::varchar"),
    "moment": ("string", "t::varchar"),
    "day": ("string", "moment[:10]"),
    "word": ("string", "md5(digits)[:3 + i % 8]"),
    "phrase": ("string", "concat_ws(' ', word, md5(price)[:5], 'Main Street', md5(moment)[:2 + i % 9])"),
    "url": ("string", "concat('https://www.', word, '.example/item/', digits, '?ref=', n)"),
    "doc": ("string", "{id: n, user: {name: word, score: x}, tags: [word, day], note: phrase}::json::varchar"),
}


def declaration(folder: Path) -> str:
    columns = ", ".join(f"`{name}` {kind}" for name, (kind, _) in COLUMNS.items())
    return f"create temporary external table rows_ ({columns}) location 'file://{folder}/rows'"


def hive_seconds(hive: str, folder: Path, queries: list[str]) -> dict[str, float]:
    """One session runs them all, after a query that warms it up."""
    script = folder / "all.hql"
    script.write_text("".join(f"{statement};\n" for statement in [declaration(folder), queries[0], *queries]))
    run = subprocess.run(
        [*shlex.split(hive), "-f", str(script)], cwd=folder, check=True, capture_output=True, text=True
    )
    return dict(zip(queries, map(float, TIME_TAKEN.findall(run.stderr)[-len(queries) :]), strict=True))


def skep_seconds(skep: str, folder: Path, query: str) -> float:
    script = f"{declaration(folder)}; {query}"
    settings = {"SKEP_THREADS": "1", "SKEP_HOME": str(folder / "home"), "TZ": "UTC"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([skep, "hive", "-S", "-e", script], env=os.environ | settings, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def duckdb_seconds(query: str) -> float:
    before = time.process_time()
    duckdb.execute(query).fetchall()
    return time.process_time() - before


def queries_of(expression: str) -> list[str]:
    """One counts the expression's values, and the other those of its columns."""
    words = re.findall(r"\w+", re.sub(r"'[^']*'", "", expression))
    lists = [[expression], [name for name in COLUMNS if name in words]]
    return [f"select {', '.join(f'count({one})' for one in counted)} from rows_" for counted in lists]


def timer(seconds: Callable[[str], float], repeat: int) -> Callable[[str], float]:
    """Gives the seconds that an expression adds to the reading of its columns."""

    @cache
    def best(query: str) -> float:
        return min(seconds(query) for _ in range(repeat))

    def added(expression: str) -> float:
        with_it, without = map(best, queries_of(expression))
        return with_it - without

    return added


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a regular expression that chooses expressions")
    parser.add_argument("--skep", default=str(HERE.parent / "target/release/skep"))
    parser.add_argument("--hive", help="the command of Apache Hive")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()

    # Otherwise DuckDB proves that a result is never NULL, and counts without working it out.
    duckdb.execute("set threads = 1; set disabled_optimizers = 'statistics_propagation'")
    made = ", ".join(f'{source} as "{name}"' for name, (_, source) in COLUMNS.items())
    duckdb.execute(f"create table rows_ as select {made} from range({options.rows}) as places (i)")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "rows").mkdir()
        duckdb.table("rows_").write_csv(f"{folder}/rows/all", sep="\x01", header=False, quotechar="")
        in_skep = timer(lambda query: skep_seconds(options.skep, folder, query), options.repeat)
        in_duckdb = timer(duckdb_seconds, options.repeat)
        lines = (HERE / "functions.txt").read_text().splitlines()
        chosen = [line.split("\t") for line in lines if not line.startswith("#") and re.search(options.only, line)]
        timers = {"skep": in_skep, "DuckDB": in_duckdb}
        if options.hive:
            queries = list(dict.fromkeys(query for texts in chosen for query in queries_of(texts[0])))
            timers["Hive"] = timer(hive_seconds(options.hive, folder, queries).__getitem__, 1)
        print(f"| Expression |{''.join(f' {engine}, ns |' for engine in timers)}\n|---|{'--:|' * len(timers)}")
        for texts in chosen:
            times = [added(texts[-1 if engine == "DuckDB" else 0]) for engine, added in timers.items()]
            cells = "".join(f" {max(0, seconds) * 1e9 / options.rows:.0f} |" for seconds in times)
            print(f"| `{texts[0]}` |{cells}", flush=True)


if __name__ == "__main__":
    main()
