#!/usr/bin/env python3
"""Measures `skep serve` through Hive's JDBC driver: a small query, a large fetch, and many clients at once."""

import argparse
import random
import re
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
COLUMNS = "(id BIGINT, name STRING, price DOUBLE, amount INT, note STRING)"


def write_rows(folder: Path, count: int) -> None:
    folder.mkdir()
    chance = random.Random(1)
    with (folder / "rows").open("w") as file:
        for number in range(count):
            price, amount = chance.randrange(10**6) / 100, chance.randrange(100)
            file.write(f"{number}\1name {chance.randrange(10**4)}\1{price}\1{amount}\1{chance.getrandbits(96):x}\n")


def client(url: str, password: str) -> list[str]:
    servers = HERE.parent / "tests/servers"
    jars = subprocess.check_output([servers / "install", "maven", servers / "beeline.xml"], text=True).strip()
    return ["java", "-cp", f"{jars}/lib/*", str(HERE / "ServerClient.java"), url, password]


def time_queries(name: str, command: list[str], data: Path, small_runs: int) -> None:
    tables = ["bench_small", "bench_rows"]
    setup = [f"DROP TABLE IF EXISTS {table}" for table in tables]
    setup += [f"CREATE EXTERNAL TABLE {table} {COLUMNS} LOCATION 'file:{data / table}'" for table in tables]
    subprocess.run([*command, "run", *setup], check=True)
    for query, runs in [("SELECT * FROM bench_small WHERE id < 10", small_runs), ("SELECT * FROM bench_rows", 6)]:
        rows, milliseconds = subprocess.check_output([*command, "time", query, str(runs)], text=True).split()
        print(f"{name:<12}{rows:>9} rows{milliseconds:>10} ms", flush=True)


def resident_megabytes(process: int) -> int:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process)])) // 1024


def crowd(command: list[str], server: int, clients: int, seconds: int) -> None:
    samples = []
    with subprocess.Popen([*command, "crowd", str(clients), str(seconds)], stdout=subprocess.PIPE, text=True) as load:
        while load.poll() is None:
            time.sleep(seconds / 100)
            samples.append(resident_megabytes(server))
        sessions, errors = load.communicate()[0].split()
    fifths = [max(samples[len(samples) * part // 5 : len(samples) * (part + 1) // 5]) for part in range(5)]
    print(f"{clients} clients for {seconds} s: {sessions} sessions of 23 calls, {errors} errors")
    print(f"peak MB in each fifth of that time: {fifths}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skep", default="skep", help="the binary")
    parser.add_argument("--hive", metavar="URL", help="a throw-away HiveServer2 on this machine, to compare with")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=int, default=300, help="for the clients at once; 0 leaves that out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        write_rows(data / "bench_small", 100)
        write_rows(data / "bench_rows", options.rows)
        serve = ["env", f"SKEP_HOME={data / 'home'}", options.skep, "serve", "--port", "0"]
        with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
            try:
                url = next(found[0] for line in server.stderr or [] if (found := re.search(r"jdbc:\S+", line)))
                command = client(url, (data / "home/server-password").read_text())
                time_queries("skep", command, data, 1000)
                if options.hive:
                    time_queries("HiveServer2", client(options.hive, "none"), data, 40)
                if options.seconds:
                    crowd(command, server.pid, options.clients, options.seconds)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
