"""The tables of `tables.toml` and the jobs of `jobs/*.toml`."""

import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path

from formats import FORMATS, TEXT, Format

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Table:
    name: str
    data: Path
    """The folder of all tables."""
    source: str
    """The name of the text table that has the same rows."""
    format: Format
    rows: int
    columns: list[tuple[str, str, str]]
    """Each column's name, Hive type and generating expression."""
    tpch_scale: float | None
    """For a table of TPC-H, which has no such expressions."""

    @property
    def folder(self) -> Path:
        return self.data / f"{self.name}-{self.rows}"

    def schema(self) -> str:
        return ", ".join(f"`{name}` {hive_type}" for name, hive_type, _ in self.columns)


@dataclass(frozen=True)
class Job:
    name: str
    tables: list[str]
    query: str = ""
    """HiveQL, which DuckDB and Spark also run unless they have a version of their own below."""
    duckdb: str = ""
    spark: str = ""
    setup: list[str] = field(default_factory=list)
    """HiveQL statements that come before the query, such as `ADD JAR`. `${bench}` is this folder."""
    functions: dict[str, str] = field(default_factory=dict)
    """Names for classes of `java/`. With any, Spark and Hive too are timed as whole processes."""
    shell: str = ""
    """The same job as a bare pipe. The tables' folders are its arguments, and the rows go to `out/`."""
    writes: bool = False
    """Whether the rows are written to a folder, and not printed."""
    partition_by: str = ""
    """The last column of a job that writes, if each of its values gets a folder."""
    output: Format = TEXT
    """The format that is written, by its name in `formats.py`. Any but text must have the first table's columns."""
    pig: str = ""
    """The same job in Pig Latin. Each table's folder is a parameter, and the rows go to `$out`."""
    skip: list[str] = field(default_factory=list)
    """Engines that cannot run the job."""


def load_tables(data: Path, scale: float) -> dict[str, Table]:
    tables = {}
    for name, entry in tomllib.loads((HERE / "tables.toml").read_text()).items():
        rows = entry["rows"] if entry.get("fixed") else round(entry["rows"] * scale)
        columns = [(column, hive_type, source) for column, hive_type, source in entry["columns"]]
        tables[name] = Table(name, data, name, TEXT, rows, columns, scale if entry.get("tpch") else None)
        for kind in FORMATS.keys() - {"text"}:
            tables[f"{name}_{kind}"] = replace(tables[name], name=f"{name}_{kind}", format=FORMATS[kind])
    return tables


def load_jobs() -> list[Job]:
    return [
        Job(name, **entry | {"output": FORMATS[entry.get("output", "text")]})
        for path in sorted(HERE.glob("jobs/*.toml"))
        for name, entry in tomllib.loads(path.read_text()).items()
    ]
