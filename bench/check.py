#!/usr/bin/env python3
"""Times `skep check` on a made-up tree of scripts that read each other's tables, a fifth of them in Pig Latin."""

import argparse
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

HIVE = """\
SET hive.exec.dynamic.partition.mode=nonstrict;
CREATE DATABASE IF NOT EXISTS team{team};
USE team{team};
CREATE TABLE IF NOT EXISTS t{n} (id BIGINT, name STRING, amount DECIMAL(12,2), seen TIMESTAMP)
PARTITIONED BY (day STRING) STORED AS ORC;
DROP TABLE IF EXISTS staged{n};
CREATE TABLE staged{n} AS
SELECT a.id, lower(trim(a.name)) AS name, a.amount + coalesce(b.amount, 0) AS amount, a.seen,
       row_number() OVER (PARTITION BY a.id ORDER BY a.seen DESC) AS place
FROM {first} a LEFT JOIN {second} b ON a.id = b.id AND b.day = '${{day}}'
WHERE a.day = '${{day}}' AND a.name RLIKE '^[a-z]+' AND a.id IN (SELECT id FROM {second});
INSERT OVERWRITE TABLE t{n} PARTITION (day = '${{day}}')
SELECT id, max(name), sum(CASE WHEN place = 1 THEN amount ELSE 0 END), max(seen) FROM staged{n} GROUP BY id;
SELECT date_format(seen, 'yyyy-MM'), count(DISTINCT name) FROM t{n} GROUP BY date_format(seen, 'yyyy-MM') LIMIT 10;
DROP TABLE staged{n};
"""
PIG = """\
raw = LOAD 'landing/{n}/$day' USING PigStorage(',') AS (id:long, name:chararray, amount:double);
paid = FILTER raw BY amount > 0 AND name MATCHES '[a-z]+';
grouped = GROUP paid BY id;
sums = FOREACH grouped {{ names = DISTINCT paid.name; GENERATE group AS id, COUNT(names), SUM(paid.amount); }};
joined = JOIN sums BY id, raw BY id;
STORE joined INTO 'cleaned/{n}/$day';
"""


def write_tree(folder: Path, count: int) -> None:
    chance, tables = random.Random(1), ["team0.t0"]
    for n in range(count):
        team = n // 50
        (folder / f"team{team}").mkdir(exist_ok=True)
        if n % 5 == 4:
            (folder / f"team{team}" / f"job{n}.pig").write_text(PIG.format(n=n))
            continue
        script = HIVE.format(n=n, team=team, first=chance.choice(tables), second=chance.choice(tables))
        (folder / f"team{team}" / f"job{n}.hql").write_text(script)
        tables.append(f"team{team}.t{n}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skep", type=Path, required=True)
    parser.add_argument("--scripts", type=int, default=2000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), options.scripts)
        environment, start = os.environ | {"SKEP_HOME": f"{folder}/home"}, time.perf_counter()
        ended = subprocess.run([options.skep, "check", folder], env=environment, capture_output=True, check=True)
        seconds, used = time.perf_counter() - start, os.times()
        print(ended.stdout.decode().splitlines()[-1])
        print(f"{seconds:.2f} seconds, {used.children_user + used.children_system:.2f} of processor time")


if __name__ == "__main__":
    main()
