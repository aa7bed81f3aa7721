#!/usr/bin/env python3
"""Runs jobs that do not fit in memory under a limit, with no limit, and on a tenth of the input.

The input is ten hard links to the table `events`, each a partition, so it takes no more disk than one.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from definitions import HERE, Table, load_tables
from engines import Failure, Run, hive_engine, hive_literal, measure
from formats import TEXT
from generate import prepare
from rows import Rows
from run import command_of

COPIES = 10
ROWS = "WITH e AS (SELECT id + copy * 1000000000L AS k, * FROM events) "
QUERIES = {
    "sort": "SELECT sum(n * (k % 7)) FROM (SELECT k, row_number() OVER (ORDER BY url, k) AS n FROM e) t",
    "join": "SELECT count(*), max(a.url), sum(b.price) FROM e a JOIN e b ON hash(a.k) = hash(b.k) AND a.k = b.k",
    "groups": "SELECT count(*), max(n), max(url) FROM (SELECT k, url, count(*) AS n FROM e GROUP BY k, url) t",
    "distinct": "SELECT count(DISTINCT concat(url, copy)) FROM e",
    "window": "SELECT sum(total % 1000) FROM (SELECT sum(quantity) OVER (ORDER BY seen, k) AS total FROM e) t",
}
HOT_KEY = """
events = LOAD '$events' AS (id: long, user_id: int, seen, country, action, product_id, quantity, price, latency, url);
hot = GROUP events BY (user_id % 10 == 0 ? user_id % 1000 : -1);
flat = FOREACH hot GENERATE group, COUNT(events) AS size, FLATTEN(events.(id, url));
rare = FILTER flat BY id % 100000 == 0;
DUMP rare;
"""


def link_copies(events: Table, folder: Path, copies: int) -> None:
    for copy in range(copies):
        (folder / f"copy={copy}").mkdir(parents=True)
        for file in events.folder.iterdir():
            (folder / f"copy={copy}" / file.name).hardlink_to(file)


def run_job(skep: list[str], name: str, events: Table, folder: Path, limit: str) -> tuple[Run, Rows]:
    os.environ["SKEP_MEMORY"] = limit
    if name in QUERIES:
        table = f"events ({events.schema()}) PARTITIONED BY (copy int) {TEXT.hive} LOCATION {hive_literal(folder)}"
        script = f"DROP TABLE events; CREATE EXTERNAL TABLE {table}; MSCK REPAIR TABLE events; {ROWS}{QUERIES[name]}"
        arguments = ["hive", "-S", "-e", script]
    else:
        arguments = ["pig", "-x", "local", "-p", f"events={folder}", "-e", HOT_KEY]
    run = measure([*skep, *arguments], Path(tempfile.mkdtemp(dir=folder.parent)), writes=False)
    return run, Rows(run.files)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(QUERIES)} and hot-key (default: all)")
    parser.add_argument("--skep", default=str(HERE.parent / "target/release/skep"))
    parser.add_argument("--data", type=Path, default=HERE.parent / "target/bench-data")
    parser.add_argument("--scale", type=float, default=1, help="1 is about 10 GB of text")
    parser.add_argument("--limit", default="1G")
    options = parser.parse_args()

    skep, data = command_of(options.skep), options.data.absolute()
    data.mkdir(parents=True, exist_ok=True)
    events = load_tables(data, options.scale)["events"]
    is_sound = True
    print(f"{'job':<10}{'limited, s':>12}{'peak MB':>9}{'no limit, s':>13}{'peak MB':>9}{'a tenth, s':>12}")
    with tempfile.TemporaryDirectory(dir=data) as scratch:
        prepare(events, hive_engine([*skep, "hive", "-S"], counts_start=True), Path(scratch))
        whole, tenth = Path(scratch) / "whole", Path(scratch) / "tenth"
        link_copies(events, whole, COPIES)
        link_copies(events, tenth, 1)
        for name in options.jobs or [*QUERIES, "hot-key"]:
            try:
                limited, rows = run_job(skep, name, events, whole, options.limit)
                free, free_rows = run_job(skep, name, events, whole, "")
                small, _ = run_job(skep, name, events, tenth, options.limit)
            except Failure as failure:
                is_sound = False
                print(f"{name:<10}   FAILED\n{failure}", flush=True)
                continue
            line = f"{name:<10}{limited.seconds:12.1f}{limited.peak_bytes / 1e6:9.0f}"
            line += f"{free.seconds:13.1f}{free.peak_bytes / 1e6:9.0f}{small.seconds:12.1f}"
            agrees = rows.agree_with(free_rows, tolerance=0)
            is_sound &= agrees
            print(line + ("" if agrees else "  THE ROWS DIFFER"), flush=True)
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
