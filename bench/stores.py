#!/usr/bin/env python3
"""Times a text scan from HDFS and from S3 against copying the same bytes from there. Starts both on 127.0.0.1."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

SERVERS = Path(__file__).resolve().parent.parent / "tests/servers"
QUERY = "SELECT region, count(*), sum(amount) FROM sales WHERE quantity < 25 GROUP BY region"
COLUMNS = "id bigint, region string, quantity int, amount double, day date, note string"


def seconds(command: list[str], repeat: int) -> float:
    """The best time of the whole process."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def generate(file: Path, megabytes: int) -> None:
    note = "delivered to the side door after two calls and signed for by a neighbour"
    lines = (f"{n},region-{n % 7},{n % 50},{n % 9973}.25,2024-03-{n % 28 + 1:02},{note}\n" for n in range(100_000))
    block = "".join(lines).encode()
    with file.open("wb") as out:
        while out.tell() < megabytes * 1_000_000:
            out.write(block)


def scan(skep: str, location: str) -> list[str]:
    table = f"CREATE TEMPORARY EXTERNAL TABLE sales ({COLUMNS}) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
    return [skep, "hive", "-S", "-e", f"{table} LOCATION '{location}'; {QUERY}"]


def measure(store: str, skep: str, megabytes: int, repeat: int) -> None:
    scratch = Path(os.environ["SCRATCH"])
    os.environ["HADOOP_CONF_DIR"] = f"{scratch}/server/conf"
    local, copy = scratch / "sales", scratch / "copy"
    local.mkdir()
    generate(local / "rows", megabytes)
    remote = {"hdfs": "hdfs://cluster/sales", "s3": "s3a://lake/sales"}[store]
    put = seconds([skep, "fs", "-put", str(local), remote], 1)
    if len({subprocess.check_output(scan(skep, place)) for place in (remote, f"file:{local}")}) != 1:
        raise SystemExit(f"the rows from {remote} differ from the local ones")
    # Into /dev/null is the least that any reader of the bytes must do.
    copies = {
        "skep fs -cat >/dev/null": [skep, "fs", "-cat", f"{remote}/rows"],
        "skep fs -cat >FILE": ["sh", "-c", '"$0" fs -cat "$1" >"$2"', skep, f"{remote}/rows", str(copy)],
    }
    if store == "s3":
        curl = ["curl", "-sf", "--user", "tester:open-sesame", "--aws-sigv4", "aws:amz:us-east-1:s3"]
        curl += [
            "-H",
            "x-amz-content-sha256:UNSIGNED-PAYLOAD",
            f"http://127.0.0.1:{os.environ['PORT']}/lake/sales/rows",
        ]
        copies |= {"curl >/dev/null": curl, "curl -o FILE": [*curl, "-o", str(copy)]}
    else:
        jars = subprocess.check_output([SERVERS / "install", "maven", SERVERS / "hdfs.xml"], text=True).strip()
        shell = ["java", "-cp", f"{scratch}/server/conf:{jars}/lib/*", "org.apache.hadoop.fs.FsShell"]
        copies["hadoop fs -cat >/dev/null"] = ["sh", "-c", '"$@" 2>/dev/null', "sh", *shell, "-cat", f"{remote}/rows"]
    scanned, at_home = (seconds(scan(skep, place), repeat) for place in (remote, f"file:{local}"))
    print(
        f"{store}: {megabytes} MB, put in {put:.2f} s, scanned in {scanned:.2f} s ({at_home:.2f} s from a local file)"
    )
    for name, command in copies.items():
        copied = seconds(command, repeat)
        print(f"  {name:26}{copied:6.2f} s   scan / copy {scanned / copied:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skep", type=Path, default=Path("target/release/skep"))
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--beside", choices=["hdfs", "s3"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.beside:
        measure(options.beside, str(options.skep.resolve()), options.megabytes, options.repeat)
        return
    for store in ("hdfs", "s3"):
        command = [str(SERVERS / "with"), store, sys.executable, *sys.argv, "--beside", store]
        # The tests' HDFS saves time at its start by compiling less.
        subprocess.run(command, check=True, env=os.environ | {"JIT_LEVEL": "4"})


if __name__ == "__main__":
    main()
