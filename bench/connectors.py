#!/usr/bin/env python3
"""Times skep on a throw-away MongoDB beside pymongo, or on a throw-away HBase beside Pig."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from definitions import HERE
from engines import Run, measure
from rows import Rows

SERVERS = HERE.parent / "tests/servers"
COLUMNS = "n BIGINT, name STRING, price DOUBLE, city STRING"
ROW = "n, concat('customer-', n * 7919 % 1000003), n % 100000 / 4D, concat('city', n % 500)"


def numbers(count: int) -> str:
    """A table whose column `n` counts up to a multiple of 1,000."""

    def count_to(name: str, end: int) -> str:
        return f"posexplode(split(space({end - 1}), ' ')) {name}s AS {name}, blank_{name}"

    views = f"LATERAL VIEW {count_to('high', count // 1000)} LATERAL VIEW {count_to('low', 1000)}"
    return f"(SELECT high * 1000L + low AS n FROM (SELECT 1) one {views}) numbers"


class Bench:
    def __init__(self, skep: Path) -> None:
        self.skep, self.scratch, self.runs = str(skep), Path(os.environ["SCRATCH"]), 0

    def run(self, command: list[str], writes: bool = False) -> Run:
        self.runs += 1
        work = self.scratch / str(self.runs)
        work.mkdir()
        return measure(command, work, writes)

    def hive(self, script: str) -> Run:
        return self.run([self.skep, "hive", "-S", "-e", script])

    def text_table(self, name: str, query: str) -> None:
        self.hive(f"CREATE TABLE {name} ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' AS {query}")


def report(job: str, engine: str, run: Run, skep: Run | None = None) -> None:
    ratio = f"{run.seconds / skep.seconds:8.1f}" if skep else ""
    print(f"{job:16}{engine:8}{run.seconds:9.2f}{run.cpu_seconds:8.2f}{run.peak_bytes >> 20:9}{ratio}", flush=True)


def compare(job: str, skep: Run, engine: str, other: Run) -> None:
    report(job, "skep", skep)
    report(job, engine, other, skep)
    if not Rows(skep.files).agree_with(Rows(other.files), 0):
        raise SystemExit(f"{job}: the rows differ")


def mongodb(bench: Bench, scale: float) -> None:
    port, documents = os.environ["PORT"], int(2_000_000 * scale)
    venv = subprocess.check_output([SERVERS / "install", "python", "pymongo", "bce-python-sdk"], text=True).strip()
    pymongo = [f"{venv}/bin/python", str(HERE / "pymongo_worker.py"), port]

    movement = "'2011-05-01' sailed, concat('train ', n % 9000) train, CAST(n % 2 + 1 AS STRING) event"
    stop = "CAST(n % 7 + 1 AS STRING) route, concat('stop ', n % 300) stop, n * 7 % 86400 moment"
    bench.text_table("movements", f"SELECT {movement}, {stop} FROM {numbers(int(15_000_000 * scale))}")
    bench.text_table("routes", f"SELECT CAST(n AS INT) id, concat('line ', n) name FROM {numbers(1000)} WHERE n < 30")
    join = f"""CREATE EXTERNAL TABLE busiest (id INT, name STRING, daily INT)
        STORED BY 'org.yong3.hive.mongo.MongoStorageHandler'
        TBLPROPERTIES ('mongo.column.mapping' = '_id,name,daily', 'mongo.host' = '127.0.0.1', 'mongo.port' = '{port}',
            'mongo.db' = 'bench', 'mongo.collection' = 'busiest');
        INSERT INTO busiest SELECT r.id, r.name, CAST(count(*) / 31 AS INT)
        FROM movements m JOIN routes r ON m.route = r.id WHERE m.event = 1 GROUP BY r.id, r.name"""
    report("join", "skep", bench.hive(join))

    bench.text_table("sales", f"SELECT {ROW} FROM {numbers(documents)}")
    for name in ["small", "large"]:
        bench.hive(
            f"""CREATE EXTERNAL TABLE {name} ({COLUMNS}) STORED BY 'com.mongodb.hadoop.hive.MongoStorageHandler'
            TBLPROPERTIES ('mongo.uri' = 'mongodb://127.0.0.1:{port}/bench.{name}')"""
        )
    text = bench.hive("SELECT * FROM sales").files[0]
    report("load a quarter", "skep", bench.hive("INSERT INTO small SELECT * FROM sales WHERE n % 4 = 0"))
    compare(
        "load", bench.hive("INSERT INTO large SELECT * FROM sales"), "pymongo", bench.run([*pymongo, "load", str(text)])
    )
    report("scan a quarter", "skep", bench.hive("SELECT * FROM small"))
    compare("scan", bench.hive("SELECT * FROM large"), "pymongo", bench.run([*pymongo, "scan"]))


def hbase(bench: Bench, scale: float) -> None:
    client, rows = str(SERVERS / "hbase-client"), int(2_000_000 * scale)
    bench.run([client, "create", "sales", "f", *(f"{rows * quarter // 4:09}" for quarter in (1, 2, 3))])
    load = f"""CREATE EXTERNAL TABLE sales (k STRING, {COLUMNS})
        STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler'
        WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:n,f:name,f:price,f:city');
        INSERT INTO sales SELECT lpad(n, 9, '0'), {ROW} FROM {numbers(rows)}"""
    report("load", "skep", bench.hive(load))

    def scan(options: str) -> list[str]:
        script = bench.scratch / "scan.pig"
        script.write_text(f"""sales = LOAD 'hbase://sales'
            USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('f:n f:name f:price f:city', '-loadKey {options}')
            AS (key: chararray, n: long, name: chararray, price: double, city: chararray);
            STORE sales INTO 'out';""")
        return [str(script)]

    # The first scan also warms the server's JIT compiler.
    bench.run([bench.skep, "pig", *scan("")])
    report("scan a quarter", "skep", bench.run([bench.skep, "pig", *scan(f"-limit {rows // 16}")]))
    skep = bench.run([bench.skep, "pig", *scan("")], writes=True)
    compare("scan", skep, "pig", bench.run([client, "pig", *scan("")], writes=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", choices=["mongodb", "hbase"])
    parser.add_argument("--skep", type=Path, default=Path("target/release/skep"))
    parser.add_argument("--scale", type=float, default=1, help="of 15 million joined rows and 2 million stored ones")
    parser.add_argument("--beside-server", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.beside_server:
        server = "mongod" if arguments.store == "mongodb" else "hbase"
        os.execv(SERVERS / "with", [str(SERVERS / "with"), server, sys.executable, *sys.argv, "--beside-server"])
    skep = arguments.skep.resolve()
    # `hbase-client` asks skep for Pig's jars.
    os.environ["PATH"] = f"{skep.parent}{os.pathsep}{os.environ['PATH']}"
    print(f"{'job':16}{'engine':8}{'seconds':>9}{'CPU':>8}{'peak MB':>9}{'ratio':>8}")
    (mongodb if arguments.store == "mongodb" else hbase)(Bench(skep), arguments.scale)


if __name__ == "__main__":
    main()
