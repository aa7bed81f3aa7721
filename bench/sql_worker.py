"""Runs statements on DuckDB, Spark or Sail in a process of its own, so that its memory can be measured.

Reads a request in JSON from standard input, prints the rows of the last statement, and writes the seconds which
that statement alone took to the file that the request names.
"""

import importlib
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

Execute = Callable[[str], list[tuple[object, ...]]]


@contextmanager
def duckdb_session() -> Iterator[Execute]:
    with importlib.import_module("duckdb").connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        yield lambda statement: connection.execute(statement).fetchall()


@contextmanager
def spark_session(catalog: str) -> Iterator[Execute]:
    builder = importlib.import_module("pyspark.sql").SparkSession.builder.master("local[*]")
    for name, value in {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": "4g",
        "spark.sql.catalogImplementation": catalog,
        "spark.ui.enabled": "false",
        "spark.sql.ansi.enabled": "false",
    }.items():
        builder = builder.config(name, value)
    spark = builder.getOrCreate()
    jvm = spark.sparkContext._gateway.proc
    yield lambda statement: spark.sql(statement).collect()
    spark.stop()
    # The JVM's memory counts towards this process only once it has been waited for.
    jvm.stdin.close()
    jvm.wait()


@contextmanager
def sail_session() -> Iterator[Execute]:
    server = importlib.import_module("pysail.spark").SparkConnectServer(ip="127.0.0.1")
    server.start()
    builder = importlib.import_module("pyspark.sql").SparkSession.builder
    spark = builder.remote(f"sc://127.0.0.1:{server.listening_address[1]}").getOrCreate()
    try:
        # `collect` cannot take the unsigned count that a write gives.
        yield lambda statement: [tuple(row.values()) for row in spark.sql(statement)._to_table()[0].to_pylist()]
    finally:
        spark.stop()
        server.stop()


SESSIONS: dict[str, Callable[[], AbstractContextManager[Execute]]] = {
    "duckdb": duckdb_session,
    "sail": sail_session,
    "spark": partial(spark_session, "in-memory"),
    # Spark runs Hive's functions only with Hive's catalog.
    "spark-hive": partial(spark_session, "hive"),
}


def main() -> None:
    request = json.load(sys.stdin)
    *setup, query = request["statements"]
    with SESSIONS[request["engine"]]() as execute:
        for statement in setup:
            execute(statement)
        start = time.perf_counter()
        rows = execute(query)
        Path(request["seconds_file"]).write_text(str(time.perf_counter() - start))
    for row in rows:
        print("\t".join("NULL" if value is None else str(value) for value in row))


if __name__ == "__main__":
    main()
