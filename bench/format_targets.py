#!/usr/bin/env python3
"""Runs the jobs of `jobs/formats.toml` against the peer that each is meant to beat, and says whether it does.

Times and rows are measured and compared as in `run.py`. A peer that is not installed or given is left out.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from definitions import Job, load_jobs, load_tables
from generate import prepare
from run import SLOW_ENGINES, Report, Result, best_of, installed_engines, parse_arguments

OWN_PARQUET = "parquet"
"""Stands for skep itself, on Parquet that it wrote from the same rows."""
ORC_WRITE = {"spark": 3, "hive": 5}
ORC_SCAN = {OWN_PARQUET: 1 / 1.5, **ORC_WRITE}
# For each job, the least ratio of each peer's time to skep's.
TARGETS: dict[str, dict[str, float]] = {
    **{f"{kind}-{query}": {"duckdb": 1.5} for kind in ("gzip", "json") for query in ("filter", "aggregate")},
    **{f"parquet-{query}": {"duckdb": 1} for query in ("filter", "aggregate")},
    **{f"orc-{query}": ORC_SCAN for query in ("filter", "aggregate")},
    "to-orc": {**ORC_WRITE},
}
MOST_OF_HIVES_SIZE = 1.1


def on_own_parquet(job: Job) -> Job:
    return replace(job, tables=["events_own_parquet"], query=job.query.replace("events_orc", "events_own_parquet"))


def verdicts(job: Job, results: dict[str, Result]) -> list[tuple[bool, str]]:
    own, found = results["skep"], []
    for peer, least in TARGETS[job.name].items():
        if peer in results:
            ratio = results[peer].run.seconds / own.run.seconds
            found.append((ratio >= least, f"{job.name}: {peer} takes {ratio:.2f} of skep's time; at least {least:.2f}"))
    if "hive" in results and own.written_bytes and (size := results["hive"].written_bytes):
        ratio = own.written_bytes / size
        found.append(
            (ratio <= MOST_OF_HIVES_SIZE, f"{job.name}: {ratio:.2f} of Hive's size; at most {MOST_OF_HIVES_SIZE}")
        )
    return found


def main() -> int:
    arguments = parse_arguments(__doc__)
    engines = installed_engines(arguments)
    skep = engines[OWN_PARQUET] = engines["skep"]
    chosen = arguments.engines.split(",") if arguments.engines else list(engines)
    data = arguments.data.absolute()
    data.mkdir(parents=True, exist_ok=True)
    all_tables, report, found = load_tables(data, arguments.scale), Report(), []
    with tempfile.TemporaryDirectory(dir=data) as scratch:
        for job in (job for job in load_jobs() if job.name in TARGETS and job.name in (arguments.jobs or TARGETS)):
            results = {}
            for name in ["skep", *(peer for peer in TARGETS[job.name] if peer in chosen and peer in engines)]:
                given = on_own_parquet(job) if name == OWN_PARQUET else job
                tables = [all_tables[table] for table in given.tables]
                prepare(tables[0], skep, Path(scratch))
                repeat = 1 if name in SLOW_ENGINES else arguments.repeat
                results[name] = best_of(repeat, engines[name], given, tables, skep, Path(scratch) / "work")
                report.add(job, name, results)
            found += verdicts(job, results)
    for is_met, text in found:
        print("met   " if is_met else "MISSED", text)
    return 0 if report.is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
