#!/usr/bin/env python3
"""Has skep and the real Hive each write a table of every type in every format, and read what the other wrote.

All four readings of a format must give the same rows. In a bucketed table each row must also lie in the same file.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parent.parent / "hive/columnar/data"
MARKER = "hivevar:next_query=here"
FLAT = (
    "id int, flag boolean, tiny tinyint, small smallint, big bigint, single float, wide double, price decimal(9,2), "
    "huge decimal(38,10), name string, code char(5), label varchar(4), bytes binary, day date, moment timestamp"
)
NESTED = (
    f"{FLAT}, numbers array<int>, grid array<array<string>>, "
    "scores map<string,struct<best:double,days:array<date>>>, place struct<city:string,zip:int>"
)
SERDE = "row format serde 'org.apache.hadoop.hive.serde2.{}'".format
TRANSACTIONS = [
    "set hive.support.concurrency=true",
    "set hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager",
]
CHANGES = [
    "insert overwrite table {0} select * from every_type",
    "update {0} set name = upper(name), numbers = array(id) where id in (1, 4)",
    "delete from {0} where id = 2",
    "merge into {0} t using (select id + 2 as k from every_type where id > 1) s on t.id = s.k "
    "when matched and s.k = 5 then delete when matched then update set small = s.k "
    "when not matched then insert (id, name) values (s.k, 'new')",
]


@dataclass(frozen=True)
class Layout:
    name: str
    clause: str
    properties: str = "'external.table.purge'='false'"
    columns: str = NESTED
    codec: str = ""

    def names(self) -> list[str]:
        return [column.split()[0] for column in self.columns.split(", ")]

    def values(self) -> str:
        """RCFile's binary SerDe refuses an empty BINARY."""
        empty = "if(length(bytes) = 0, null, bytes)" if "rcfile" in self.clause else "bytes"
        return ", ".join(self.names()).replace("bytes", empty)

    def create(self, table: str, folder: Path) -> str:
        place = f"location 'file://{folder}' tblproperties ({self.properties})"
        return f"create external table {table} ({self.columns}) {self.clause} {place}"

    def select(self, table: str) -> str:
        names = ["hex(bytes)" if name == "bytes" else name for name in self.names()]
        if "buckets" in self.clause:
            names.append("regexp_extract(input__file__name, '([0-9]+)_[0-9]+[^/]*$', 1) + 0")
        return f"select {', '.join(names)} from {table}"


FORMATS = ["textfile", "sequencefile", "rcfile", "jsonfile", "avro", "orc", "parquet"]
ROW_FORMATS = ["textfile", "sequencefile", "rcfile", "avro"]
LAYOUTS = [
    *(Layout(name, f"stored as {name}") for name in FORMATS),
    Layout("rc_text", SERDE("columnar.ColumnarSerDe") + " stored as rcfile"),
    Layout("lazy_binary", SERDE("lazybinary.LazyBinarySerDe") + " stored as sequencefile"),
    Layout("multi", SERDE("MultiDelimitSerDe") + " with serdeproperties ('field.delim'='|~')", columns=FLAT),
    Layout("csv", SERDE("OpenCSVSerde"), columns="id string, name string, price string"),
    *(
        Layout(f"orc_{it}", "stored as orc", f"'orc.compress'='{it}'")
        for it in ["NONE", "SNAPPY", "LZO", "LZ4", "ZSTD"]
    ),
    *(Layout(f"parquet_{it}", "stored as parquet", f"'parquet.compression'='{it}'") for it in ["SNAPPY", "GZIP"]),
    *(Layout(f"{name}_deflate", f"stored as {name}", codec="DefaultCodec") for name in ROW_FORMATS),
    *(Layout(f"{name}_snappy", f"stored as {name}", codec="SnappyCodec") for name in ROW_FORMATS[:3]),
    *(Layout(f"text_{codec}", "stored as textfile", codec=f"{codec}Codec") for codec in ["Gzip", "BZip2"]),
    *(
        Layout(f"{name}_buckets", f"clustered by ({keys}) sorted by (id desc) into 3 buckets stored as {name}")
        for name, keys in zip(
            FORMATS, ["name", "big, day", "price", "id", "code, tiny", "moment", "wide, label"], strict=True
        )
    ),
    Layout("old_buckets", "clustered by (name, big) into 3 buckets stored as orc", "'bucketing_version'='1'"),
    Layout("skewed", "skewed by (id) on (1, 2) stored as directories stored as orc"),
]


def writing(writer: str, scratch: Path) -> list[str]:
    """Each statement costs Hive a job, and a job has counters for only so many tables."""
    statements = [layout.create(f"{writer}_{layout.name}", scratch / writer / layout.name) for layout in LAYOUTS]
    for codec in sorted({layout.codec for layout in LAYOUTS}, reverse=True):
        inserts = [
            f"insert overwrite table {writer}_{layout.name} select {layout.values()}"
            for layout in LAYOUTS
            if layout.codec == codec
        ]
        statements += [
            f"set hive.exec.compress.output={str(bool(codec)).lower()}",
            f"set mapred.output.compression.codec=org.apache.hadoop.io.compress.{codec or 'DefaultCodec'}",
            *("from every_type " + " ".join(inserts[at : at + 7]) for at in range(0, len(inserts), 7)),
        ]
    return statements


def transactional(table: str, properties: str = "") -> str:
    storage = "clustered by (id) into 2 buckets stored as orc"
    return f"create table {table} ({NESTED}) {storage} tblproperties ('transactional'='true'{properties})"


def reading(reader: str, other: str, scratch: Path) -> list[str]:
    """The reader's own tables, and then the other's."""
    statements = [layout.create(f"{other}_{layout.name}", scratch / other / layout.name) for layout in LAYOUTS]
    statements += [transactional(f"{other}_changed", ", 'skep.writes.all.committed'='true'")]
    theirs, copy = (scratch / f"{engine}-warehouse/{other}_changed" for engine in (other, reader))
    # Hive sees only the writes whose numbers it has given out, and each TRUNCATE takes one.
    statements += [f"truncate table {other}_changed"] * len(CHANGES)
    statements += [f"dfs -rm -r -f -skipTrash file://{copy}/*", f"dfs -cp file://{theirs}/* file://{copy}"]
    for writer in (reader, other):
        for layout in [*LAYOUTS, Layout("changed", "")]:
            statements += ["set hivevar:next_query", layout.select(f"{writer}_{layout.name}")]
    return statements


def run(command: list[str], engine: str, statements: list[str], scratch: Path, zone: str) -> list[list[str]]:
    """The sorted rows of each query."""
    start = ["set hivevar:next_query=here", "set hive.stats.autogather=false", *TRANSACTIONS]
    (scratch / f"{engine}.hql").write_text("".join(f"{statement};\n" for statement in start + statements))
    settings = ["hive.cli.errors.ignore=true", f"hive.metastore.warehouse.dir={scratch}/{engine}-warehouse"]
    result = subprocess.run(
        [*command, *(word for setting in settings for word in ("--hiveconf", setting)), "-f", f"{engine}.hql"],
        cwd=scratch,
        env=os.environ | {"TZ": zone, "SKEP_HOME": str(scratch / f"{engine}-home")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="backslashreplace",
        check=False,
    )
    for line in result.stderr.splitlines():
        if line.startswith(("FAILED", "Failed with")):
            print(f"{engine}: {line[:300]}")
    return [sorted(rows.splitlines()) for rows in result.stdout.split(MARKER + "\n")[1:]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hive", help="the command that starts the real Hive")
    parser.add_argument("--skep", default="skep hive")
    parser.add_argument("--zone", default="America/Los_Angeles")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the files")
    arguments = parser.parse_args()
    hive, skep = (
        [os.path.abspath(shutil.which(program) or program), *options]
        for program, *options in map(shlex.split, (arguments.hive, arguments.skep))
    )
    with tempfile.TemporaryDirectory() as folder:
        scratch = (arguments.keep or Path(folder)).resolve()
        shutil.copytree(DATA, scratch / "data")

        def written_by(engine: str) -> list[str]:
            table = f"{engine}_changed"
            changes = [transactional(table), *(change.format(table) for change in CHANGES)]
            return ["source data/every_type.hql", *writing(engine, scratch), *changes]

        run(skep, "skep", written_by("skep"), scratch, arguments.zone)
        by_hive = run(hive, "hive", written_by("hive") + reading("hive", "skep", scratch), scratch, arguments.zone)
        by_skep = run(skep, "skep", reading("skep", "hive", scratch), scratch, arguments.zone)
    names = [layout.name for layout in LAYOUTS] + ["changed"]
    agreed = 0
    for at, name in enumerate(names):
        expected = by_hive[at]
        others = {
            "Hive reading skep's": by_hive[len(names) + at],
            "skep reading its own": by_skep[at],
            "skep reading Hive's": by_skep[len(names) + at],
        }
        for who, rows in others.items():
            if rows != expected:
                print(f"{name}: {who} differs from Hive reading its own")
                for sign, these, those in (("-", expected, rows), ("+", rows, expected)):
                    for row in [row for row in these if row not in those][:2]:
                        print(f"  {sign} {row}")
        agreed += bool(expected) and all(rows == expected for rows in others.values())
    print(f"{agreed} of {len(names)} layouts agree")
    return 0 if agreed == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
