#!/usr/bin/env python3
"""Generates data, runs each job on skep and on its peers, and checks that their rows agree.

Prints the best time and the peak memory of each run, and how many times faster skep is. The time of skep and
Pig is that of the whole process; that of DuckDB, Spark and Hive is the query's alone.
"""

import argparse
import shlex
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from definitions import HERE, Job, Table, load_jobs, load_tables
from engines import (
    Engine,
    Failure,
    Run,
    compile_functions,
    duckdb_engine,
    hive_engine,
    pig_engine,
    sail_engine,
    shell_engine,
    spark_engine,
)
from formats import TEXT
from generate import prepare
from rows import Rows

PIG_ENGINES = ("skep-pig", "pig")
SLOW_ENGINES = ("spark", "hive", "pig")


@dataclass(frozen=True)
class Result:
    run: Run
    written_bytes: int | None
    rows: Rows


def parse_arguments(description: str | None = __doc__) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("jobs", nargs="*", help="the jobs to run (default: all)")
    parser.add_argument("--skep", default=str(HERE.parent / "target/release/skep"))
    parser.add_argument("--hive", help="the command of Apache Hive")
    parser.add_argument("--pig", help="the command of Apache Pig")
    parser.add_argument("--sail", help="a Python that has pysail and pyspark-client")
    parser.add_argument("--engines", help="only these, such as skep,skep-pig,duckdb")
    parser.add_argument("--data", type=Path, default=HERE.parent / "target/bench-data")
    parser.add_argument("--scale", type=float, default=1, help="1 is about 1 GB of text")
    parser.add_argument("--repeat", type=int, default=3, help="runs of skep and DuckDB for each job")
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - {job.name for job in load_jobs()}:
        parser.error(f"no such job: {', '.join(sorted(unknown))}")
    if not find_spec("duckdb"):
        parser.error("DuckDB generates the data: pip install duckdb")
    return arguments


def command_of(text: str) -> list[str]:
    """Jobs run in a folder of their own, so the program needs an absolute path."""
    program, *arguments = shlex.split(text)
    found = shutil.which(program)
    if not found:
        sys.exit(f"{program} is not a program")
    return [str(Path(found).absolute()), *arguments]


def installed_engines(arguments: argparse.Namespace) -> dict[str, Engine]:
    skep = command_of(arguments.skep)
    engines: dict[str, Engine] = {
        "skep": hive_engine([*skep, "hive", "-S"], counts_start=True),
        "skep-pig": pig_engine([*skep, "pig"]),
        "duckdb": duckdb_engine,
        "shell": shell_engine,
    }
    if find_spec("pyspark"):
        engines["spark"] = spark_engine
    if arguments.hive:
        engines["hive"] = hive_engine(command_of(arguments.hive), counts_start=False)
    if arguments.sail:
        engines["sail"] = sail_engine(str(Path(arguments.sail).absolute()))
    if arguments.pig:
        engines["pig"] = pig_engine(command_of(arguments.pig))
    return engines


def can_run(engine: str, job: Job, tables: list[Table]) -> bool:
    if engine in job.skip:
        return False
    if engine == "duckdb" and not all(stored.duckdb_read for stored in [job.output, *(t.format for t in tables)]):
        return False
    return bool(job.shell if engine == "shell" else job.pig if engine in PIG_ENGINES else job.query)


def rows_of(job: Job, table: Table, run: Run, skep: Engine, work: Path) -> Rows:
    """skep reads back what was written in a format other than text."""
    if job.output is TEXT:
        return Rows(run.files)
    written = replace(table, name="written", data=work, format=job.output)
    (work / "out").rename(written.folder)
    return Rows(skep(Job("read back", [], "SELECT * FROM written"), [written], work).files)


def best_of(repeat: int, engine: Engine, job: Job, tables: list[Table], skep: Engine, work: Path) -> Result:
    runs = []
    for _ in range(repeat):
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        runs.append(engine(job, tables, work))
    best = replace(min(runs, key=lambda run: run.seconds), peak_bytes=max(run.peak_bytes for run in runs))
    written_bytes = sum(path.stat().st_size for path in runs[-1].files) if job.writes else None
    return Result(best, written_bytes, rows_of(job, tables[0], runs[-1], skep, work))


class Report:
    def __init__(self, tolerance: float = 0) -> None:
        self.tolerance = tolerance
        self.ratios: dict[str, list[float]] = defaultdict(list)
        self.is_sound = True
        print(f"{'job':<20}{'engine':<10}{'seconds':>9}{'CPU':>8}{'peak MB':>9}{'out MB':>8}{'ratio':>8}")

    def add(self, job: Job, engine: str, results: dict[str, Result]) -> None:
        result, first = results[engine], next(iter(results.values()))
        run = result.run
        line = f"{job.name:<20}{engine:<10}{run.seconds:9.3f}{run.cpu_seconds:8.2f}{run.peak_bytes / 1e6:9.0f}"
        line += " " * 8 if result.written_bytes is None else f"{result.written_bytes / 1e6:8.0f}"
        own = results.get("skep-pig" if engine == "pig" else "skep")
        if own and own is not result:
            self.ratios[engine].append(run.seconds / own.run.seconds)
            line += f"{self.ratios[engine][-1]:8.2f}"
        if not result.rows.agree_with(first.rows, self.tolerance):
            self.is_sound = False
            line += "  THE ROWS DIFFER"
        print(line, flush=True)

    def add_failure(self, job: Job, engine: str, failure: Failure) -> None:
        self.is_sound = False
        print(f"{job.name:<20}{engine:<10}   FAILED\n{failure}", flush=True)

    def finish(self) -> None:
        for engine, ratios in self.ratios.items():
            print(f"{'geometric mean':<20}{engine:<44}{statistics.geometric_mean(ratios):8.2f}")


def main() -> int:
    arguments = parse_arguments()
    engines = installed_engines(arguments)
    skep = engines["skep"]
    chosen = arguments.engines.split(",") if arguments.engines else list(engines)
    if missing := set(chosen) - engines.keys():
        sys.exit(f"no such engine is installed or given: {', '.join(sorted(missing))}")
    data = arguments.data.absolute()
    data.mkdir(parents=True, exist_ok=True)
    all_tables = load_tables(data, arguments.scale)
    report = Report()
    with tempfile.TemporaryDirectory(dir=data) as scratch:
        for job in load_jobs():
            if arguments.jobs and job.name not in arguments.jobs:
                continue
            tables = [all_tables[name] for name in job.tables]
            try:
                for table in tables:
                    prepare(table, skep, Path(scratch))
            except Failure as failure:
                report.add_failure(job, "(data)", failure)
                continue
            if job.functions:
                compile_functions(command_of(arguments.skep), Path(scratch))
            results = {}
            for name, engine in engines.items():
                if name not in chosen or not can_run(name, job, tables):
                    continue
                repeat = 1 if name in SLOW_ENGINES else arguments.repeat
                try:
                    results[name] = best_of(repeat, engine, job, tables, skep, Path(scratch) / "work")
                    report.add(job, name, results)
                except Failure as failure:
                    report.add_failure(job, name, failure)
    report.finish()
    return 0 if report.is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
