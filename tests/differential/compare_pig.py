#!/usr/bin/env python3
"""Gives Pig's functions, operators and casts awkward values in skep and in the real Pig, and lists the differences.

Each line of a file in pig_calls/ is an expression with {kinds} of value in it. It is run on the fields of a seeded
file, loaded with their types and as bytearrays, and on constants. skep is given the rows that Pig answers together,
and a few of those on which Pig fails alone.
"""

import random
import re
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from grid import PLACEHOLDER, calls_in, kept, option_parser, output, report

HERE = Path(__file__).parent
FORMS = ["typed", "bytearray", "constant"]
CONSTANTS = 3
FAILING_ROWS = 3
FAILS = "fails"

# Each kind of value: its type, and its values as PigStorage spells them, with | between them.
KINDS = {
    "text": ("chararray", "| |a|Ab|a,b,,a| a b |aaa|12|-1.5|éÜß|中a文|a😀b|İi|(a)*b|$1|a.b|ǅx"),
    "part": ("chararray", "| |a|aa|b|,|é|文|😀|A|$0|$|.|x\\"),
    "regex": ("chararray", "|a|,|\\s*|(a)?b|^.|(.)$|\\W|(?i)(É)|\\b|([^a]+?)|(.)\\1|(|(\\d+)(.*)|.*"),
    "digits": (
        "chararray",
        "|0|-0|+7| 12 |1.|.5|-1.99|1e3|1E-2|0x1F|1,000|12abc|1d|2f|3L|2147483647.5|2147483648|-2147483649"
        "|9223372036854775808|-9223372036854775809|1e19|-1e19|NaN|-Infinity|inf|true|FALSE|007|-|0x1p3|١٢",
    ),
    "when": (
        "chararray",
        "|2020-02-29|2021-02-29|2021-2-3|20210203|2021| 2021-01-31|T12:30|2021-03-14T02:30:00|2021-11-07T01:30:00.5"
        "|2021-01-03T04:05:06Z|2021-01-03T04:05:06.789+05:30|2021-01-03 04:05:06|2021-01-03T04|2021-W05-3|2021-034"
        "|1500-03-01|0000-01-01T00:00Z|-0001-01-01|10000-01-01|2021-01-03T24:00:00|2021-01-03T04:05,5-08",
    ),
    "layout": (
        "chararray",
        "yyyy-MM-dd|yyyyMMdd|yyyy-MM-dd HH:mm:ss|yyyy|yy-M-d|YYYY-ww-e|xxxx D|yyyy-MM-dd'T'HH:mm:ssZ|hh:mm a K k"
        "|EEE, d MMMM yyyy G|yyyy-MM-dd'T'HH:mm:ss.SSSZZ|C ZZZ|S SSSSS|z|qq|",
    ),
    "zone": ("chararray", "UTC|America/New_York|Asia/Kolkata|+02:00|-0800|EST|PST|GMT|nowhere|"),
    "period": ("chararray", "P1D|P1M|P1Y2M3W4DT5H6M7.8S|PT36H|P-1M|-P1D|P|PT0.0001S|p1d|1D|P1.5D|"),
    "format": ("chararray", "%s|%5s;|%d|%05d|%,d|%x|%.2f|%e|%10.3g|%b|%c|%%|%S|%1$s%1$s|%|plain"),
    "small": ("int", "-2|-1|0|1|2|3|7"),
    "count": ("int", "0|1|2|3"),
    "mode": ("int", "0|1|2|3|4|5|6|7|8"),
    "int": ("int", "-2147483648|-1000|-1|0|1|65|16777217|2147483647"),
    "long": ("long", "-9223372036854775808|-3|0|2|4294967297|9007199254740993|9223372036854775807"),
    "millis": ("long", "-86400001|-1|0|1615717800123|253402300800000"),
    "float": ("float", "-0.0|0.1|-2.5|0.5|1.15|16777217.0|3.4e38|1.0e-10|NaN|Infinity"),
    "double": ("double", "-0.0|0.0|0.5|-2.5|-0.5|0.125|1.0e-7|999.9995|0.49999999999999994|3.0e9|1.0e21|NaN|-Infinity"),
    "bigint": ("biginteger", "0|-7|3|4294967297|-123456789012345678901234567890"),
    "decimal": ("bigdecimal", "0|0.00|-0.5|2.50|3|1E+3|1.0E-8|123456789012345678901234567890.125"),
    "boolean": ("boolean", "true|false"),
    "time": (
        "datetime",
        "1970-01-01T00:00:00Z|1969-12-31T23:59:59.5Z|2020-02-29T12:00:00|2021-03-13T02:30:00|2021-01-31T23:00:00+05:30"
        "|2021-01-03T00:00:00-08:00|1500-03-01T00:00:00Z|9999-12-31T23:59:59.999Z",
    ),
    "tuple": ("(a:int, b:chararray)", "(1,a)|(,)|(2,)|(1,a)|(-1,é)"),
    "bag": ("{(a:int, b:chararray)}", "{}|{(1,a)}|{(2,b),(1,a),(2,b)}|{(,a),(3,)}|{(1,a),(1,b),(0,c)}"),
    "ints": ("{(a:int)}", "{}|{()}|{(1)}|{(3),(),(-1)}|{(2147483647),(2147483647)}"),
    "longs": ("{(a:long)}", "{}|{()}|{(3),(-1)}|{(9223372036854775807),(1)}"),
    "floats": ("{(a:float)}", "{}|{()}|{(0.1),(0.2)}|{(NaN),(1.0)}|{(0.0),(-0.0)}|{(-Infinity)}"),
    "doubles": ("{(a:double)}", "{}|{()}|{(0.1),(0.2)}|{(1.0),(NaN)}|{(-0.0),(0.0)}|{(Infinity),(2.5)}|{(-0.0)}"),
    "texts": ("{(a:chararray)}", "{}|{()}|{(b),(a),()}|{(é),(Z),(😀),(ｚ)}|{(10),(9)}"),
    "bigints": ("{(a:biginteger)}", "{}|{(1),(2)}|{(123456789012345678901234567890),(-1),(0)}"),
    "decimals": ("{(a:bigdecimal)}", "{}|{(1.0),(1.00)}|{(0.1),(2),(1E+3)}"),
    "times": ("{(a:datetime)}", "{}|{()}|{(2020-01-01T00:00:00Z),(2019-12-31T23:00:00-02:00)}"),
    "map": ("map[int]", "[]|[a#1]|[b#2,a#1,c#2]|[a#]|[é#-1]"),
    "nested": (
        "chararray",
        "()|(1)|(1,a)|(1,a,b)|((1),a)|(1,a|{}|{()}|{(1),(2,b)}|{1}|[]|[a#1]|[a]|[a#(1,2),b#]|x(1,a)y",
    ),
}


@dataclass(frozen=True)
class Query:
    call: str
    form: str
    # The arguments of each row; None is null.
    rows: tuple[tuple[str | None, ...], ...]

    def expression(self) -> str:
        names = iter(range(len(self.rows[0])))
        if self.form != "constant":
            return PLACEHOLDER.sub(lambda _: f"f{next(names)}", self.call)
        return PLACEHOLDER.sub(lambda match: constant(match[1], self.rows[0][next(names)]), self.call)

    def data(self) -> str:
        return "".join("\t".join([*(value or "" for value in row), "end"]) + "\n" for row in self.rows)

    def script(self, path: str) -> str:
        kinds = PLACEHOLDER.findall(self.call) if self.form != "constant" else []
        fields = [f"f{n}:{KINDS[kind][0]}" if self.form == "typed" else f"f{n}" for n, kind in enumerate(kinds)]
        return (
            f"a = LOAD '{path}' USING PigStorage('\\t', '-noschema') AS ({', '.join([*fields, 'last'])});\n"
            f"r = FOREACH a GENERATE {self.expression()} AS result;\n"
        )


def constant(kind: str, value: str | None) -> str:
    type_name = KINDS[kind][0]
    if value is None:
        return f"({type_name})null"
    # The escape keeps a dollar from being taken for a parameter.
    quoted = "'" + value.replace("\\", "\\\\").replace("'", "\\'").replace("$", "\\u0024") + "'"
    suffix = {"int": "", "long": "L", "float": "F", "double": "", "biginteger": "BI", "bigdecimal": "BD", "boolean": ""}
    if type_name in suffix:
        return f"({type_name}){quoted}" if value[-1] in "Ny" else value + suffix[type_name]
    return f"ToDate({quoted})" if type_name == "datetime" else quoted


def queries_of(call: str, options: Namespace) -> list[Query]:
    """Each call has a generator of its own, so that its kept answers outlive changes to the others."""
    rng, kinds = random.Random(f"{options.seed} {call}"), PLACEHOLDER.findall(call)
    drawn = (tuple(rng.choice([*KINDS[kind][1].split("|"), None]) for kind in kinds) for _ in range(20 * options.rows))
    rows = tuple(dict.fromkeys(drawn))[: options.rows]
    queries = [Query(call, form, rows) for form in options.forms if form != "constant"]
    if "constant" in options.forms and all(KINDS[kind][0].isalpha() for kind in kinds):
        queries += [Query(call, "constant", (row,)) for row in rows[-CONSTANTS:]]
    return queries


def write(query: Query, stem: Path, ending: str = "") -> str:
    stem.with_suffix(".tsv").write_text(query.data(), encoding="utf-8")
    stem.with_suffix(".pig").write_text(query.script(f"{stem}.tsv") + ending, encoding="utf-8")
    return str(stem)


def answer(printed: bytes) -> list[str]:
    """The schema and then the rows. Pig has several spellings for the fields of a bag that it does not know."""
    lines = printed.decode(errors="replace").split("\n")[:-1]
    return [re.sub(r"\{(\w+: )?\((NULL|bytearray)?\)\}", "{}", line) for line in lines[:1]] + lines[1:]


def ask_pig(queries: list[Query], options: Namespace, folder: Path) -> list[list[str]]:
    files = {query: kept(options.keep or folder, query.script("") + query.data() + options.zone) for query in queries}
    new = [query for query, file in files.items() if not file.exists()]
    if new:
        stems = [write(query, folder / str(number)) for number, query in enumerate(new)]
        output(
            options.real, ["-x", "local", "-l", str(folder / "log"), str(HERE / "pig_rows.py"), *stems], options.zone
        )
        for query, stem in zip(new, stems, strict=True):
            files[query].write_bytes(Path(f"{stem}.out").read_bytes())
    return [answer(files[query].read_bytes()) for query in queries]


def by_outcome(query: Query, lines: list[str]) -> list[tuple[Query, list[str]]]:
    """The runs for skep, each with what Pig printed for its rows."""
    if not lines:
        return [(query, [])]
    outcomes = list(zip(query.rows, lines[1:], strict=True))
    runs = [(replace(query, rows=(row,)), lines[:1]) for row, line in outcomes if line == FAILS][:FAILING_ROWS]
    if rows := tuple(row for row, line in outcomes if line != FAILS):
        runs.append((replace(query, rows=rows), [line for line in lines if line != FAILS]))
    return runs


def difference(query: Query, expected: list[str], found: list[str]) -> tuple[str, list[str]] | None:
    """Its kind, and examples."""
    if len(expected) < 2 <= len(found):
        return "only Pig fails" if expected else "only Pig refuses", [f"{query.rows[0]}: skep {found[1]}"]
    if len(found) < 2 <= len(expected):
        return "only skep fails", [f"{query.rows[0]}: Pig {expected[1]}"]
    rows = zip(query.rows, expected[1:], found[1:], strict=False)
    if notes := [f"{row}: Pig {theirs}, skep {ours}" for row, theirs, ours in rows if theirs != ours]:
        return "a value differs", notes
    if len(expected) > 1 and expected[0] != found[0]:
        return "the type alone differs", [f"Pig {expected[0]}, skep {found[0]}"]
    return None


def sample(queries: list[Query], zone: str) -> str:
    """A script test with the last call on constants of each expression that Pig answers."""
    expressions = list({query.call: query.expression() for query in queries if query.form == "constant"}.values())
    # In a script file, Pig takes even an escaped dollar for a parameter.
    expressions = [expression for expression in expressions if "\\u0024" not in expression]
    lots = (",\n    ".join(expressions[start : start + 8]) for start in range(0, len(expressions), 8))
    return (
        f"-- Written by tests/differential/compare_pig.py --sample.\n-- test: timezone {zone}\n"
        "one = LOAD 'data/one.txt' AS (line);\n"
        + "".join(f"r = FOREACH one GENERATE\n    {lot};\nDUMP r;\n" for lot in lots)
    )


def main() -> int:
    parser = option_parser(__doc__, "Pig", HERE / "pig_calls", FORMS, rows=60)
    parser.add_argument("--sample", type=Path, help="write a script test of calls on which the two agree")
    options = parser.parse_args()
    calls = [call for path in options.calls for call in calls_in(path, options.only)]
    queries = [query for call in calls for query in queries_of(call, options)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        asked = zip(queries, ask_pig(queries, options, folder), strict=True)
        runs = [run for query, lines in asked for run in by_outcome(query, lines)]
        scripts = (write(query, folder / "own", "DESCRIBE r;\nDUMP r;\n") + ".pig" for query, _ in runs)
        found = [answer(output(options.skep, [script], options.zone)) for script in scripts]

    differing: Counter[str] = Counter()
    agreed = []
    for (query, theirs), ours in zip(runs, found, strict=True):
        if differs := difference(query, theirs, ours):
            differing[differs[0]] += 1
            print(f"{query.call}, {query.form}: {differs[0]}", *differs[1][:4], sep="\n    ")
        elif len(theirs) > 1:
            agreed.append(query)
    if options.sample:
        options.sample.write_text(sample(agreed, options.zone), encoding="utf-8")
    return report(sum(max(len(lines) - 1, 1) for _, lines in runs), len(runs), differing)


if __name__ == "__main__":
    sys.exit(main())
