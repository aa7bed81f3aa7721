#!/usr/bin/env python3
"""Times what skep spends around the rows: on each of many small statements, and on planning over many partitions."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

STATEMENTS = 1000
PARTITIONS = 10_000
FILES = 100_000

SETUP = "CREATE TABLE t (a int, b string); INSERT INTO t VALUES (1, 'x'), (2, 'y');"
# `{n}` is the statement's number.
SMALL = {
    "select": "SELECT * FROM t WHERE a = {n};",
    "group and sort": "SELECT b, count(*) FROM t GROUP BY b ORDER BY b;",
    "insert into": "INSERT INTO t VALUES ({n}, 'x');",
    "insert overwrite": "INSERT OVERWRITE TABLE t SELECT * FROM t;",
    "create table": "CREATE TABLE t{n} (a int);",
    "create as select": "CREATE TABLE t{n} AS SELECT * FROM t;",
    "add partition": "ALTER TABLE wide ADD PARTITION (day='2000-01-01', part={n});",
}
WIDE = "CREATE TABLE wide (a int) PARTITIONED BY (day date, part int);"
OVER_PARTITIONS = {
    "write all": f"""INSERT INTO wide SELECT n, date_add('2000-01-01', CAST(n DIV 10 AS int)), n % 10
        FROM (SELECT posexplode(split(space({PARTITIONS - 1}), ' ')) AS (n, blank)) numbers""",
    "read ten": "SELECT count(*) FROM wide WHERE day = '2001-01-01'",
    "read all": "SELECT sum(a) FROM wide",
    "show partitions": "SHOW PARTITIONS wide",
    "msck repair": "MSCK REPAIR TABLE wide",
}
OVER_FILES = {"first row": "SELECT a FROM small LIMIT 1", "read all": "SELECT sum(a) FROM small"}


def seconds(skep: Path, home: str, script: str) -> float:
    """Of the whole process."""
    start = time.perf_counter()
    result = subprocess.run(
        [skep, "hive", "-S"], input=script.encode(), env=os.environ | {"SKEP_HOME": home}, capture_output=True
    )
    if result.returncode != 0:
        raise SystemExit(result.stderr.decode())
    return time.perf_counter() - start


def over_small_files(skep: Path, folder: Path) -> None:
    data = folder / "small-files"
    data.mkdir()
    for number in range(FILES):
        (data / f"{number:06}_0").write_text(f"{number}\n")
    seconds(skep, str(folder), f"CREATE EXTERNAL TABLE small (a int) LOCATION '{data}'")
    for name, statement in OVER_FILES.items():
        print(f"{name:18}{seconds(skep, str(folder), statement):7.2f} s on {FILES:,} files", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skep", type=Path, default=Path("target/release/skep"))
    skep = parser.parse_args().skep
    with tempfile.TemporaryDirectory() as folder:
        for name, statement in SMALL.items():
            home = f"{folder}/{name}"
            seconds(skep, home, SETUP + WIDE)
            script = "\n".join(statement.format(n=n) for n in range(STATEMENTS))
            print(f"{name:18}{1000 * seconds(skep, home, script) / STATEMENTS:7.2f} ms a statement", flush=True)
        seconds(skep, folder, WIDE)
        for name, statement in OVER_PARTITIONS.items():
            print(f"{name:18}{seconds(skep, folder, statement):7.2f} s on {PARTITIONS:,} partitions", flush=True)
        over_small_files(skep, Path(folder))


if __name__ == "__main__":
    main()
