#!/usr/bin/env python3
"""Gives the functions awkward values in skep and in the real Hive, and lists the differences.

Each line of a file in calls/ is an expression with {kinds} of value in it. It is run on the columns of a seeded
table, on constants, and with one constant of a wrong kind, a bare NULL or a collection. Those of
aggregates.txt are run on groups of the table's rows.
"""

import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from grid import PLACEHOLDER, calls_in, kept_output, option_parser, output, report

NULL = "\\N"
MARKER = "hivevar:next_query=here"
COPIES = 4
CALLS = Path(__file__).with_name("calls")

# Each kind of value: its type, and its values as a text table spells them.
KINDS: dict[str, tuple[str, list[str]]] = {
    "text": (
        "string",
        ["", " ", "a", "Ab", "a,b,,a", " a b ", "aaa", "12", "-1.5", "éÜß", "中a文", "a😀b", "%_", "a:1,b", "O'x\\y"],
    ),
    "part": ("string", ["", " ", "a", "aa", "b", ",", "é", "文", "😀", "1", "A"]),
    "like": ("string", ["", "%", "_", "a%", "%a", "%a%", "a_b", "\\%\\_", "%\\", "_%_", "%%", "___", "a%a"]),
    "regex": ("string", ["", "a", ",", "\\s*", "(a)|b", "^.", ".$", "\\W", "(?i)É", "\\b", "[^a]+?", "(.)\\1"]),
    "char": ("char(4)", ["", "a", "a b", "ÉÉÉÉ", " a"]),
    "varchar": ("varchar(4)", ["", "a ", "abcd", "ß"]),
    "small": ("int", ["-5", "-2", "-1", "0", "1", "2", "3", "7"]),
    "count": ("int", ["0", "1", "2", "3", "7"]),
    "int": ("int", ["-2147483648", "-1000", "-1", "0", "1", "65", "255", "256", "70000", "2147483647"]),
    "bigint": ("bigint", ["-9223372036854775808", "-3", "0", "2", "4294967297", "9223372036854775807"]),
    "double": ("double", ["-0.0", "0.0", "0.5", "-2.5", "0.125", "1e-7", "999.9995", "1e21", "NaN", "-Infinity"]),
    "decimal": ("decimal(12,4)", ["0", "-0.0001", "0.5", "2.5", "1234567.895", "-99999999.9999", "10"]),
    "boolean": ("boolean", ["true", "false"]),
    "date": ("date", ["1970-01-01", "2020-02-29", "1900-12-31", "9999-12-31"]),
    "timestamp": ("timestamp", ["1970-01-01 00:00:00", "1969-12-31 23:59:59.5", "2021-03-14 02:30:00.123456789"]),
    "tinyint": ("tinyint", ["-128", "-1", "0", "3", "127"]),
    "smallint": ("smallint", ["-32768", "-15", "0", "250", "32767"]),
    "float": ("float", ["-0.0", "0.1", "-2.5", "1.15", "16777217", "3.4e38", "1e-10", "NaN", "Infinity"]),
    "wide": ("decimal(38,18)", ["0", "-1", "0.000000000000000001", "3.141592653589793238", "9" * 20 + ".5"]),
    "huge": ("decimal(38,0)", ["0", "-7", "3000000000", "1" + "0" * 19, "9" * 38]),
    "digits": (
        "string",
        ["", "0", "-0", "+7", " 12 ", "1.", ".5", "-1.99", "1e3", "1E-2", "0x1F", "1,000", "12abc", "1d", "300"]
        + ["2147483648", "9223372036854775808", "NaN", "-Infinity", "inf", "true", "FALSE", "007", "-", "1 2"],
    ),
    "when": (
        "string",
        ["", "2020-02-29", "2021-02-29", "2021-2-3", "2021-13-01", "20210203", "2021/02/03", " 2021-01-31 ", "12:30:45"]
        + ["2021-03-14 02:30:00", "2021-11-07 01:30:00.5", "2021-01-03T04:05:06", "2021-01-03T04:05:06Z", "2021-01"]
        + ["2021-01-03 04:05", "2021-01-03 24:00:00", "2021-01-03 4:5:6", "2021-01-03 04:05:06 +02:00", "1500-03-01"]
        + ["0001-01-01 00:00:00", "0000-00-00", "2021-01-03x", "1969-12-31 23:59:59.9999999999", "10000-01-01"],
    ),
    "layout": (
        "string",
        ["yyyy-MM-dd", "yyyyMMdd", "yyyy-MM-dd HH:mm:ss", "yyyy/MM/dd", "yyyy-MM", "yy-M-d", "HH:mm:ss", "YYYY-ww"]
        + ["yyyy-MM-dd'T'HH:mm:ss", "yyyy-MM-dd hh:mm:ss", "EEE, d MMM yyyy", "yyyy-MM-dd HH:mm:ss.S", "D u z Z", ""],
    ),
    "zone": ("string", ["UTC", "PST", "America/New_York", "Asia/Kolkata", "GMT+8", "+02:00", "EST", "nowhere", ""]),
    "seconds": ("bigint", ["-86401", "-1", "0", "1615717800", "1636275600", "253402300800", "1615717800123"]),
}
ODD_ARGUMENTS = {"null": ["null"], "nested": ["array(1)", "map('a', 1)", "struct(1)", "binary('1')"]}
FORMS = ["column", "constant", "wrong", *ODD_ARGUMENTS]


@dataclass
class Query:
    """The first `shown` columns of its rows are the arguments."""

    sql: str
    shown: int = 0


def constant(kind: str, rng: random.Random) -> str:
    type_name, values = KINDS[kind]
    quoted = rng.choice(values).replace("\\", "\\\\").replace("'", "\\'")
    return f"'{quoted}'" if type_name == "string" else f"cast('{quoted}' as {type_name})"


def on_columns(call: str, is_grouped: bool) -> Query:
    columns: list[str] = []

    def column(match: re.Match[str]) -> str:
        columns.append(f"{match[1]}_{len(columns) % COPIES}")
        return columns[-1]

    expression = PLACEHOLDER.sub(column, call)
    if is_grouped:
        return Query(f"select count_3, {expression} from grid group by count_3 order by count_3", 1)
    return Query(f"select {', '.join([*columns, expression])} from grid", len(columns))


def on_constants(call: str, form: str, rng: random.Random) -> Query:
    """Unless the form is `constant`, one argument is of another kind."""
    places = [match.start() for match in PLACEHOLDER.finditer(call)]
    odd = rng.choice(places) if form != "constant" and places else None

    def argument(match: re.Match[str]) -> str:
        if match.start() != odd:
            return constant(match[1], rng)
        return constant(rng.choice(list(KINDS)), rng) if form == "wrong" else rng.choice(ODD_ARGUMENTS[form])

    expression = PLACEHOLDER.sub(argument, call)
    return Query(f"select {expression}, typeof({expression})")


def write_script(folder: Path, queries: list[Query], rows: int, rng: random.Random) -> Path:
    columns = [(kind, copy) for kind in KINDS for copy in range(COPIES)]
    lines = ("\x01".join(rng.choice([*KINDS[kind][1], NULL]) for kind, _ in columns) for _ in range(rows))
    (folder / "grid.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    statements = [
        "set hive.cli.errors.ignore=true",
        "set hive.strict.timestamp.conversion=false",
        "set hive.strict.checks.type.safety=false",
        "set hivevar:next_query=here",
        f"create temporary table grid ({', '.join(f'{kind}_{copy} {KINDS[kind][0]}' for kind, copy in columns)})",
        f"load data local inpath '{folder}/grid.txt' into table grid",
        *(statement for query in queries for statement in ("set hivevar:next_query", query.sql)),
    ]
    script = folder / "script.hql"
    script.write_text("".join(f"{statement};\n" for statement in statements), encoding="utf-8")
    return script


def answers(printed: bytes) -> list[list[str]]:
    """The rows of each query. One that failed has fewer than it should, or none."""
    parts = printed.decode(errors="replace").split(MARKER + "\n")[1:]
    return [part.split("\n")[:-1] for part in parts]


def differences(query: Query, expected: list[str], found: list[str], rows: int) -> list[str]:
    """Where Hive stops at some row of the table, only the rows before it are compared."""
    if len(found) < len(expected):
        return [f"only skep fails; Hive starts with {expected[0]!r}"]
    if not expected and found and not query.shown:
        return [f"only Hive fails; skep gives {found[0]!r}"]
    notes = []
    for theirs, ours in zip(expected, found, strict=False):
        if theirs != ours:
            *arguments, result = theirs.split("\t", query.shown)
            notes.append(f"{arguments}: Hive {result!r}, skep {ours.split(chr(9), query.shown)[-1]!r}")
    if query.shown and len(expected) < len(found) == rows:
        notes.append(f"only Hive fails, at or after {found[len(expected)]!r}")
    return notes


def kind_of(query: Query, expected: list[str], found: list[str]) -> str:
    """The gravest way in which the answers differ."""
    if len(found) < len(expected):
        return "only skep fails"
    pairs = [pair for pair in zip(expected, found, strict=False) if pair[0] != pair[1]]
    if not pairs:
        return "only Hive fails"
    same_value = not query.shown and len({row.rpartition("\t")[0] for row in pairs[0]}) == 1
    return "the type alone differs" if same_value else "a value differs"


def main() -> int:
    options = option_parser(__doc__, "Hive", CALLS, FORMS, rows=200).parse_args()
    rng = random.Random(options.seed)
    queries = []
    for path in options.calls:
        is_grouped = path.stem == "aggregates"
        forms = [form for form in options.forms if form == "column" or not is_grouped]
        for call in calls_in(path, options.only):
            queries += [
                on_columns(call, is_grouped) if form == "column" else on_constants(call, form, rng) for form in forms
            ]
    with tempfile.TemporaryDirectory() as folder:
        script = write_script(Path(folder), queries, options.rows, rng)
        asked = script.read_text().replace(folder, "") + script.with_name("grid.txt").read_text() + options.zone
        run = partial(output, arguments=["-S", "-f", str(script)], zone=options.zone)
        expected = answers(kept_output(options.keep or Path(folder), asked, partial(run, options.real)))
        found = answers(run(options.skep))
    if not len(queries) == len(expected) == len(found):
        sys.exit(f"of {len(queries)} queries, Hive began {len(expected)} and skep {len(found)}")

    differing: Counter[str] = Counter()
    for query, theirs, ours in zip(queries, expected, found, strict=True):
        if notes := differences(query, theirs, ours, options.rows):
            differing[kind_of(query, theirs, ours)] += 1
            print(query.sql, *notes[:3], sep="\n    ")
    return report(sum(map(len, expected)), len(queries), differing)


if __name__ == "__main__":
    sys.exit(main())
