"""The ways in which a table is stored, and how each engine is told of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    extension: str
    hive: str
    """The clause of `CREATE TABLE`."""
    spark: str
    """What follows `USING`."""
    spark_options: str = ""
    duckdb_read: str = ""
    """A table function, with `{path}` and `{columns}`. Empty if DuckDB lacks the format."""
    duckdb_write: str = ""
    """The options of `COPY`. If it is empty, skep generates the table from text."""


def delimited(extension: str, hive: str, delimiter: str, quote: str, null: str, more: str = "") -> Format:
    options = f"header = false, delim = '{delimiter}', nullstr = '{null}', quote = '{quote}', escape = '{quote}'"
    spark_null = null.replace("\\", "\\\\")
    return Format(
        extension,
        hive,
        "csv",
        f"sep '{delimiter}', nullValue '{spark_null}', quote '{quote}', {SPARK_TIME}",
        "read_csv({path}, columns = {columns}, auto_detect = false, " + options + ")",
        "FORMAT csv, " + options.replace(" = ", " ") + more,
    )


SPARK_TIME = "timestampFormat 'yyyy-MM-dd HH:mm:ss'"
TABS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'"
OPEN_CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"

FORMATS = {
    "text": delimited("tsv", TABS, "\t", "", "\\N"),
    "gzip": delimited("tsv.gz", TABS, "\t", "", "\\N", ", compression gzip"),
    "csv": delimited("csv", OPEN_CSV, ",", '"', "", ", force_quote *"),
    "json": Format(
        "json",
        "STORED AS JSONFILE",
        "json",
        SPARK_TIME,
        "read_json({path}, columns = {columns}, format = 'newline_delimited')",
        "FORMAT json",
    ),
    "parquet": Format("parquet", "STORED AS PARQUET", "parquet", "", "read_parquet({path})", "FORMAT parquet"),
    "own_parquet": Format("parquet", "STORED AS PARQUET", "parquet"),
    "orc": Format("orc", "STORED AS ORC", "orc"),
}
TEXT = FORMATS["text"]
