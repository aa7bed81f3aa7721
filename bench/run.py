#!/usr/bin/env python3
"""Generates data, runs each job on skep and on its peers, and checks that their rows agree.

Prints the best time and the peak memory of each run, and how many times faster skep is. The time of skep, Hive
and Pig is that of the whole process; that of DuckDB and Spark is the query's alone.
"""

import argparse
import shlex
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from definitions import HERE, Job, Table, load_jobs, load_tables
from engines import (
    Engine,
    Failure,
    compile_functions,
    duckdb_engine,
    generate,
    hive_engine,
    pig_engine,
    shell_engine,
    spark_engine,
)
from rows import Rows

SLOW_ENGINES = ("spark", "hive", "pig")


@dataclass(frozen=True)
class Result:
    seconds: float
    peak_bytes: int
    rows: Rows


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="the jobs to run (default: all)")
    parser.add_argument("--skep", default=str(HERE.parent / "target/release/skep"))
    parser.add_argument("--hive", help="the command of Apache Hive")
    parser.add_argument("--pig", help="the command of Apache Pig")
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


def choose_engines(arguments: argparse.Namespace) -> dict[str, Engine]:
    skep = command_of(arguments.skep)
    engines: dict[str, Engine] = {
        "skep": hive_engine([*skep, "hive"]),
        "skep-pig": pig_engine([*skep, "pig"]),
        "duckdb": duckdb_engine,
        "shell": shell_engine,
    }
    if find_spec("pyspark"):
        engines["spark"] = spark_engine
    if arguments.hive:
        engines["hive"] = hive_engine(command_of(arguments.hive))
    if arguments.pig:
        engines["pig"] = pig_engine(command_of(arguments.pig))
    chosen = arguments.engines.split(",") if arguments.engines else engines
    return {name: engine for name, engine in engines.items() if name in chosen}


def best_of(repeat: int, engine: Engine, job: Job, tables: list[Table], scratch: Path) -> Result:
    runs = []
    work = scratch / "work"
    for _ in range(repeat):
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        runs.append(engine(job, tables, work))
    return Result(min(run.seconds for run in runs), max(run.peak_bytes for run in runs), Rows(runs[-1].files))


def prepare(tables: list[Table], scratch: Path) -> None:
    """Makes the tables that are missing, and brings all into the page cache."""
    for table in tables:
        if not table.folder.exists():
            print(f"generating {table.folder}", file=sys.stderr)
            generate(table, scratch)
        for path in table.folder.iterdir():
            with path.open("rb", buffering=0) as file:
                while file.read(1 << 20):
                    pass


class Report:
    def __init__(self) -> None:
        self.ratios: dict[str, list[float]] = defaultdict(list)
        self.is_sound = True
        print(f"{'job':<16}{'engine':<10}{'seconds':>9}{'peak MB':>9}{'ratio':>8}")

    def add(self, job: Job, engine: str, results: dict[str, Result]) -> None:
        result, first = results[engine], next(iter(results.values()))
        line = f"{job.name:<16}{engine:<10}{result.seconds:9.3f}{result.peak_bytes / 1e6:9.0f}"
        own = results.get("skep-pig" if engine == "pig" else "skep")
        if own and own is not result:
            self.ratios[engine].append(result.seconds / own.seconds)
            line += f"{self.ratios[engine][-1]:8.2f}"
        if not result.rows.agree_with(first.rows):
            self.is_sound = False
            line += "  THE ROWS DIFFER"
        print(line, flush=True)

    def add_failure(self, job: Job, engine: str, failure: Failure) -> None:
        self.is_sound = False
        print(f"{job.name:<16}{engine:<10}   FAILED\n{failure}", flush=True)

    def finish(self) -> None:
        for engine, ratios in self.ratios.items():
            print(f"{'geometric mean':<16}{engine:<28}{statistics.geometric_mean(ratios):8.2f}")


def main() -> int:
    arguments = parse_arguments()
    engines = choose_engines(arguments)
    data = arguments.data.absolute()
    data.mkdir(parents=True, exist_ok=True)
    all_tables = load_tables(data, arguments.scale)
    report = Report()
    with tempfile.TemporaryDirectory(dir=data) as scratch:
        for job in load_jobs():
            if arguments.jobs and job.name not in arguments.jobs:
                continue
            tables = [all_tables[name] for name in job.tables]
            prepare(tables, Path(scratch))
            if job.functions:
                compile_functions(command_of(arguments.skep), Path(scratch))
            results = {}
            for name, engine in engines.items():
                if name in job.skip or not {"shell": job.shell, "pig": job.pig, "skep-pig": job.pig}.get(
                    name, job.query
                ):
                    continue
                repeat = 1 if name in SLOW_ENGINES else arguments.repeat
                try:
                    results[name] = best_of(repeat, engine, job, tables, Path(scratch))
                    report.add(job, name, results)
                except Failure as failure:
                    report.add_failure(job, name, failure)
    report.finish()
    return 0 if report.is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
