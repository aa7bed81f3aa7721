"""How each engine runs a job, and how the run is measured."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from definitions import HERE, Job, Table

JAR = "functions.jar"
DUCKDB_TEXT = "delimiter '\t', header false, nullstr '\\N', quote '', escape ''"


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    files: list[Path]
    """Where its rows are."""


class Failure(Exception):
    pass


Engine = Callable[[Job, list[Table], Path], Run]
"""Takes a job, its tables, and an empty folder to work in."""


def literal(text: object) -> str:
    """A string literal of standard SQL."""
    return "'" + str(text).replace("'", "''") + "'"


def hive_literal(text: object) -> str:
    return "'" + str(text).replace("\\", "\\\\").replace("'", "\\'") + "'"


def measure(command: list[str], work: Path, writes: bool, request: str = "") -> Run:
    environment = {**os.environ, "SKEP_HOME": str(work.parent / "home"), "TZ": "UTC"}
    (work / "stdin").write_text(request)
    with (
        (work / "stdin").open("rb") as stdin,
        (work / "stdout").open("wb") as stdout,
        (work / "stderr").open("wb") as stderr,
    ):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr, cwd=work, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise Failure((work / "stderr").read_text(errors="replace")[-2000:].strip())
    written = [path for path in work.glob("out/[!._]*") if path.is_file()]
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(seconds, peak_bytes, written if writes else [work / "stdout"])


def compile_functions(skep: list[str], scratch: Path) -> None:
    class_path = subprocess.check_output([*skep, "classpath"], text=True).strip()
    classes = scratch / "classes"
    options = ["--release", "8", "-proc:none", "-nowarn", "-cp", class_path, "-d", str(classes)]
    subprocess.run(["javac", *options, *map(str, HERE.glob("java/*.java"))], check=True, capture_output=True)
    subprocess.run(["jar", "cf", scratch / JAR, "-C", classes, "."], check=True)


def declarations(job: Job, work: Path) -> list[str]:
    created = [f"CREATE TEMPORARY FUNCTION {name} AS '{java}'" for name, java in job.functions.items()]
    return [f"ADD JAR {work.parent / JAR}", *created] if created else []


def shell_engine(job: Job, tables: list[Table], work: Path) -> Run:
    (work / "out").mkdir()
    return measure(["sh", "-c", job.shell, "sh", *(str(table.folder) for table in tables)], work, writes=True)


def hive_engine(command: list[str]) -> Engine:
    def run(job: Job, tables: list[Table], work: Path) -> Run:
        row_format = "ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'"
        statements = [
            f"CREATE TEMPORARY EXTERNAL TABLE {table.name} ({table.schema()}) {row_format} "
            f"LOCATION {hive_literal(f'file://{table.folder}')}"
            for table in tables
        ]
        export = f"INSERT OVERWRITE LOCAL DIRECTORY {hive_literal(work / 'out')} {row_format} "
        statements += [*declarations(job, work), *job.setup, (export if job.writes else "") + job.query]
        (work / "job.hql").write_text("".join(f"{statement};\n" for statement in statements))
        arguments = ["-S", "--hivevar", f"bench={HERE}", "-f", "job.hql"]
        return measure([*command, *arguments], work, job.writes)

    return run


def pig_engine(command: list[str]) -> Engine:
    def run(job: Job, tables: list[Table], work: Path) -> Run:
        (work / "job.pig").write_text(job.pig)
        parameters = {table.name: table.folder for table in tables}
        parameters |= {"out": work / "out", "bench": HERE}
        arguments = [word for name, path in parameters.items() for word in ("-p", f"{name}={path}")]
        return measure([*command, "-x", "local", *arguments, "-f", "job.pig"], work, writes=True)

    return run


def run_worker(engine: str, statements: list[str], work: Path, writes: bool, whole: bool = False) -> Run:
    """Times the last statement alone, or else the whole process."""
    seconds_file = work / "seconds"
    request = {"engine": engine, "statements": statements, "seconds_file": str(seconds_file)}
    run = measure([sys.executable, str(HERE / "sql_worker.py")], work, writes, json.dumps(request))
    return run if whole else Run(float(seconds_file.read_text()), run.peak_bytes, run.files)


def duckdb_engine(job: Job, tables: list[Table], work: Path) -> Run:
    statements = []
    for table in tables:
        columns = ", ".join(f"'{name}': '{hive_type}'" for name, hive_type, _ in table.columns)
        statements.append(
            f"CREATE VIEW {table.name} AS FROM read_csv({literal(table.folder / '*')}, "
            f"columns = {{{columns}}}, auto_detect = false, delim = '\t', header = false, "
            "nullstr = '\\N', quote = '', escape = '')"
        )
    query = job.duckdb or job.query
    if job.writes:
        query = f"COPY ({query}) TO 'out' (FORMAT csv, per_thread_output, {DUCKDB_TEXT})"
    return run_worker("duckdb", [*statements, query], work, job.writes)


def spark_engine(job: Job, tables: list[Table], work: Path) -> Run:
    options = "sep '\t', nullValue '\\\\N', quote '', timestampFormat 'yyyy-MM-dd HH:mm:ss'"
    statements = [
        f"CREATE TEMPORARY VIEW {table.name} ({table.schema()}) USING csv "
        f"OPTIONS (path {hive_literal(table.folder)}, {options})"
        for table in tables
    ]
    export = f"INSERT OVERWRITE DIRECTORY {hive_literal(work / 'out')} USING csv OPTIONS ({options}) "
    query = (export if job.writes else "") + (job.spark or job.query)
    statements += [*declarations(job, work), query]
    has_java = bool(job.functions)
    return run_worker("spark-hive" if has_java else "spark", statements, work, job.writes, whole=has_java)


def generate(table: Table, work: Path) -> None:
    """DuckDB writes the table, under another name until it is whole."""
    columns = ", ".join(source for _, _, source in table.columns)
    partial = table.folder.with_suffix(".partial")
    partial.mkdir(parents=True, exist_ok=True)
    statements = [
        "CREATE MACRO pick(i, salt, n) AS (hash(i * 64 + salt) % n::UBIGINT)::BIGINT",
        f"COPY (SELECT {columns} FROM range({table.rows}) AS numbers(i)) "
        f"TO {literal(partial / 'data.tsv')} (FORMAT csv, {DUCKDB_TEXT})",
    ]
    run_worker("duckdb", statements, work, writes=True)
    partial.rename(table.folder)
