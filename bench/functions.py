#!/usr/bin/env python3
"""Prints the processor time for each row that the expressions of functions.txt take in skep and in DuckDB.

Both run on one thread. Each time is that of counting the expression's values, less that of counting its columns.
"""

import argparse
import importlib
import os
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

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


def skep_seconds(skep: str, folder: Path, query: str) -> float:
    columns = ", ".join(f"`{name}` {kind}" for name, (kind, _) in COLUMNS.items())
    script = f"create temporary external table rows_ ({columns}) location '{folder}/rows'; {query}"
    settings = {"SKEP_THREADS": "1", "SKEP_HOME": str(folder / "home"), "TZ": "UTC"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([skep, "hive", "-S", "-e", script], env=os.environ | settings, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def duckdb_seconds(query: str) -> float:
    before = time.process_time()
    duckdb.execute(query).fetchall()
    return time.process_time() - before


def timer(seconds: Callable[[str], float], repeat: int) -> Callable[[str], float]:
    """Gives the seconds that an expression adds to the reading of its columns."""

    @cache
    def best(*counted: str) -> float:
        query = f"select {', '.join(f'count({one})' for one in counted)} from rows_"
        return min(seconds(query) for _ in range(repeat))

    def added(expression: str) -> float:
        words = re.findall(r"\w+", re.sub(r"'[^']*'", "", expression))
        return best(expression) - best(*(name for name in COLUMNS if name in words))

    return added


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="a regular expression that chooses expressions")
    parser.add_argument("--skep", default=str(HERE.parent / "target/release/skep"))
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
        print("| Expression | skep, ns | DuckDB, ns |\n|---|--:|--:|")
        for line in (HERE / "functions.txt").read_text().splitlines():
            if not line.startswith("#") and re.search(options.only, line):
                ours, _, theirs = line.partition("\t")
                times = [max(0, seconds) * 1e9 / options.rows for seconds in (in_skep(ours), in_duckdb(theirs or ours))]
                print(f"| `{ours}` | {times[0]:.0f} | {times[1]:.0f} |", flush=True)


if __name__ == "__main__":
    main()
