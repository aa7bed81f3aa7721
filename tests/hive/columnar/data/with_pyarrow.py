"""`write` leaves one seeded table as text and in many kinds of file. `check FOLDER...` compares folders with it."""

import datetime
import decimal
import importlib
import json
import random
import sys
from pathlib import Path
from typing import Any

arrow, parquet, orc = (importlib.import_module(f"pyarrow{name}") for name in ("", ".parquet", ".orc"))
ROWS = 25_000
SCHEMA = arrow.schema(
    [
        arrow.field("id", arrow.int32(), nullable=False),
        ("flag", arrow.bool_()),
        ("big", arrow.int64()),
        ("wide", arrow.float64()),
        ("price", arrow.decimal128(9, 2)),
        ("huge", arrow.decimal128(38, 10)),
        ("kind", arrow.string()),
        ("name", arrow.string()),
        ("day", arrow.date32()),
        ("moment", arrow.timestamp("ns")),
        ("numbers", arrow.list_(arrow.int32())),
        ("place", arrow.struct([("city", arrow.string()), ("zips", arrow.map_(arrow.string(), arrow.int32()))])),
    ]
)
DELTAS = {"id": "DELTA_BINARY_PACKED", "wide": "BYTE_STREAM_SPLIT", "name": "DELTA_BYTE_ARRAY"}
SMALL_PAGES = {"data_page_size": 3000, "dictionary_pagesize_limit": 9000, "row_group_size": 20_000}
PARQUET_OPTIONS: dict[str, dict[str, Any]] = {
    "snappy": {"write_page_checksum": True, "store_decimal_as_integer": True, **SMALL_PAGES},
    "zstd": {"data_page_version": "2.0", "use_deprecated_int96_timestamps": True, **SMALL_PAGES},
    "gzip": {"data_page_version": "2.0", "use_dictionary": False, "column_encoding": DELTAS},
    "lz4": {"use_dictionary": False},
    "none": {},
}


def rows() -> list[dict[str, Any]]:
    pick = random.Random(1)
    start = datetime.datetime(2001, 1, 1)

    def row(number: int) -> dict[str, Any]:
        values = {
            "flag": pick.random() < 0.5,
            "big": pick.randrange(1 << number // 512 + 1) - (1 << 40),
            "wide": pick.randrange(10**6) / 8,
            "price": decimal.Decimal(pick.randrange(-(10**9) + 1, 10**9) // 10 ** pick.randrange(9)).scaleb(-2),
            "huge": decimal.Decimal(f"{pick.randrange(-(10**38) + 1, 10**38) // 10 ** pick.randrange(38)}e-10"),
            "kind": pick.choice(["", "a", "of twelve by", "more than twelve bytes"]),
            "name": "x" * pick.randrange(15) + str(pick.randrange(10**5)),
            "day": start.date() + datetime.timedelta(pick.randrange(2500)),
            "moment": start + datetime.timedelta(microseconds=pick.randrange(10**15)),
            "numbers": [pick.choice([None, 7, -1]) for _ in range(pick.randrange(3))],
            "place": {"city": pick.choice([None, "Oslo"]), "zips": [("k", number)][: number % 2]},
        }
        # Stretches with no NULLs, with a few, with many, and with nothing else.
        nulls = [0, 0.02, 0.5, 1, 0][number // 5000]
        return {"id": number} | {name: None if pick.random() < nulls else value for name, value in values.items()}

    return [row(number) for number in range(ROWS)]


def printed(value: Any) -> str:
    """As Hive prints it."""
    match value:
        case None:
            return "NULL"
        case decimal.Decimal():
            return f"{value:f}"
        case datetime.datetime():
            return f"{value:%Y-%m-%d %H:%M:%S.%f}".rstrip("0").rstrip(".")
        case dict():
            return json.dumps(value | {"zips": dict(value["zips"])}, separators=(",", ":"))
        case bool() | list():
            return json.dumps(value, separators=(",", ":"))
    return str(value)


def write(table: Any) -> None:
    Path("expected").write_text("".join("\t".join(map(printed, row.values())) + "\n" for row in rows()))
    for codec, options in PARQUET_OPTIONS.items():
        Path(f"parquet/{codec}").mkdir(parents=True)
        parquet.write_table(table, f"parquet/{codec}/rows", compression=codec, **options)
    for codec in ["zlib", "lz4"]:
        Path(f"orc/{codec}").mkdir(parents=True)
        orc.write_table(table, f"orc/{codec}/rows", compression=codec, dictionary_key_size_threshold=0.5)


def check(table: Any, folder: Path) -> None:
    read = orc.read_table if "orc" in folder.name else parquet.read_table
    found = arrow.concat_tables(read(path) for path in sorted(folder.glob("[!._]*")))
    for name in table.column_names:
        if not found[name].cast(table[name].type).equals(table[name]):
            sys.exit(f"{folder}: the column {name} differs")


def main() -> None:
    table = arrow.Table.from_pylist(rows(), SCHEMA)
    if sys.argv[1] == "write":
        write(table)
    for folder in sys.argv[2:]:
        check(table, Path(folder))


if __name__ == "__main__":
    main()
