"""Makes the tables, each under another name until it is whole."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from definitions import Job, Table
from engines import Engine, Failure, literal, run_worker
from formats import TEXT


def generate_with_duckdb(table: Table, work: Path) -> None:
    columns = ", ".join(f'({source})::{hive_type} AS "{name}"' for name, hive_type, source in table.columns)
    (work / "out").mkdir()
    statements = [
        "CREATE MACRO pick(i, salt, n) AS (hash(i * 64 + salt) % n::UBIGINT)::BIGINT",
        f"COPY (SELECT {columns} FROM range({table.rows}) AS numbers(i)) "
        f"TO {literal(f'out/data.{table.format.extension}')} ({table.format.duckdb_write})",
    ]
    run_worker("duckdb", statements, work, writes=True)


def generate_tpch(table: Table, work: Path) -> None:
    program = shutil.which("tpchgen-cli", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
    if not program:
        raise Failure("tpchgen-cli generates this table: pip install tpchgen-cli")
    subprocess.run([program, "-q", "-s", str(table.tpch_scale), "-T", table.name, "-o", work], check=True)
    (work / "out").mkdir()
    with (work / f"{table.name}.tbl").open("rb") as bars, (work / "out/data.tsv").open("wb") as tabs:
        tabs.writelines(line.replace(b"|\n", b"\n").replace(b"|", b"\t") for line in bars)


def prepare(table: Table, skep: Engine, scratch: Path) -> None:
    """Makes the table if it is missing, and brings it into the page cache."""
    if not table.folder.exists():
        work = scratch / table.name
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        print(f"generating {table.folder}", file=sys.stderr)
        if table.tpch_scale is not None and table.format is TEXT:
            generate_tpch(table, work)
        elif table.tpch_scale is None and table.format.duckdb_write:
            generate_with_duckdb(table, work)
        else:
            text = replace(table, name=table.source, format=TEXT)
            prepare(text, skep, scratch)
            query = f"SELECT * FROM {text.name}"
            skep(Job(table.name, [text.name], query, writes=True, output=table.format), [text], work)
        (work / "out").rename(table.folder)
        shutil.rmtree(work)
    for path in table.folder.iterdir():
        with path.open("rb", buffering=0) as file:
            while file.read(1 << 20):
                pass
