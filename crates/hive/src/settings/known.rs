//! The settings that have a default or a checked value. Defaults are Hive 4's, except that the `hive.strict.*`
//! checks and the limits on dynamic partitions are off until a script sets them.

use skep_base::{Error, Result};
use skep_values::{HiveVersion, Zone};

#[derive(Clone, Copy)]
enum Values {
    /// Hive does not check booleans either.
    Any,
    Integer,
    OneOf(&'static [&'static str]),
    TimeZone,
    Version,
}

use Values::{Any, Integer, OneOf, TimeZone, Version};

const SETTINGS: &[(&str, Option<&str>, Values)] = &[
    ("fs.defaultFS", Some("file:///"), Any),
    ("hadoop.tmp.dir", Some("/tmp/hadoop-${user.name}"), Any),
    ("hive.cli.errors.ignore", Some("false"), Any),
    ("hive.cli.print.current.db", Some("false"), Any),
    ("hive.cli.print.escape.crlf", Some("false"), Any),
    ("hive.cli.print.header", Some("false"), Any),
    ("hive.cli.prompt", Some("hive"), Any),
    ("hive.conf.validation", Some("true"), Any),
    ("hive.constraint.notnull.enforce", Some("true"), Any),
    ("hive.datetime.formatter", Some("DATETIME"), OneOf(&["datetime", "simple"])),
    (
        "hive.default.fileformat",
        Some("TextFile"),
        OneOf(&["textfile", "sequencefile", "rcfile", "orc", "parquet"]),
    ),
    (
        "hive.default.fileformat.managed",
        Some("none"),
        OneOf(&["none", "textfile", "sequencefile", "rcfile", "orc", "parquet"]),
    ),
    ("hive.default.nulls.last", Some("true"), Any),
    (
        "hive.default.rcfile.serde",
        Some("org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe"),
        Any,
    ),
    ("hive.default.serde", Some("org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"), Any),
    ("hive.display.partition.cols.separately", Some("true"), Any),
    ("hive.exec.compress.output", Some("false"), Any),
    ("hive.exec.default.partition.name", Some("__HIVE_DEFAULT_PARTITION__"), Any),
    ("hive.exec.drop.ignorenonexistent", Some("true"), Any),
    ("hive.exec.dynamic.partition", Some("true"), Any),
    ("hive.exec.dynamic.partition.mode", Some("nonstrict"), OneOf(&["strict", "nonstrict"])),
    ("hive.exec.max.dynamic.partitions", None, Integer),
    ("hive.exec.max.dynamic.partitions.pernode", None, Integer),
    ("hive.exec.reducers.bytes.per.reducer", Some("256000000"), Integer),
    ("hive.exec.reducers.max", Some("1009"), Integer),
    ("hive.exec.schema.evolution", Some("true"), Any),
    ("hive.exec.scratchdir", Some("/tmp/hive"), Any),
    ("hive.execution.engine", Some("tez"), OneOf(&["mr", "tez", "spark"])),
    ("hive.fileformat.check", Some("true"), Any),
    ("hive.groupby.position.alias", Some("false"), Any),
    ("hive.insert.into.external.tables", Some("true"), Any),
    ("hive.int.timestamp.conversion.in.seconds", Some("false"), Any),
    ("hive.local.time.zone", Some("LOCAL"), TimeZone),
    ("hive.materializedview.fileformat", Some("ORC"), Any),
    ("hive.merge.cardinality.check", Some("true"), Any),
    ("hive.metastore.disallow.incompatible.col.type.changes", Some("true"), Any),
    ("hive.msck.path.validation", Some("throw"), OneOf(&["throw", "skip", "ignore"])),
    ("hive.orderby.position.alias", Some("true"), Any),
    ("hive.remove.orderby.in.subquery", Some("true"), Any),
    ("hive.resultset.use.unique.column.names", Some("true"), Any),
    ("hive.stats.autogather", Some("true"), Any),
    ("hive.strict.checks.bucketing", Some("false"), Any),
    ("hive.strict.checks.cartesian.product", Some("false"), Any),
    ("hive.strict.checks.no.partition.filter", Some("false"), Any),
    ("hive.strict.checks.orderby.no.limit", Some("false"), Any),
    ("hive.strict.checks.type.safety", Some("false"), Any),
    ("hive.strict.timestamp.conversion", Some("false"), Any),
    ("hive.support.quoted.identifiers", Some("column"), OneOf(&["none", "column", "standard"])),
    ("hive.support.special.characters.tablename", Some("true"), Any),
    ("hive.typecheck.on.insert", Some("true"), Any),
    ("hive.variable.substitute", Some("true"), Any),
    ("hive.variable.substitute.depth", Some("40"), Integer),
    ("mapreduce.job.reduces", Some("-1"), Integer),
    (HiveVersion::SETTING, Some("4.0"), Version),
];

/// What stood for a setting before the version that brought it or changed its default.
const OLDER_DEFAULTS: &[(&str, HiveVersion, &str)] = &[
    ("hive.avro.timestamp.write.legacy.conversion.enabled", HiveVersion::Three, "true"),
    ("hive.datetime.formatter", HiveVersion::Four, "SIMPLE"),
    ("hive.default.nulls.last", HiveVersion::Four, "false"),
    ("hive.orderby.position.alias", HiveVersion::Two, "false"),
    ("hive.parquet.timestamp.write.legacy.conversion.enabled", HiveVersion::Three, "true"),
    ("hive.remove.orderby.in.subquery", HiveVersion::Three, "false"),
];

/// Hadoop 1's names, each of which is the same setting as its successor.
const RENAMED: &[(&str, &str)] = &[
    ("mapred.input.dir.recursive", "mapreduce.input.fileinputformat.input.dir.recursive"),
    ("mapred.output.compress", "mapreduce.output.fileoutputformat.compress"),
    ("mapred.output.compression.codec", "mapreduce.output.fileoutputformat.compress.codec"),
    ("mapred.output.compression.type", "mapreduce.output.fileoutputformat.compress.type"),
    ("mapred.reduce.tasks", "mapreduce.job.reduces"),
];

pub(super) fn current_name(name: &str) -> &str {
    RENAMED.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new)
}

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    SETTINGS.iter().filter(|(_, default, _)| default.is_some()).map(|(name, ..)| *name)
}

pub(super) fn default(name: &str, version: HiveVersion) -> Option<&'static str> {
    let older = OLDER_DEFAULTS.iter().find(|(known, since, _)| *known == name && version < *since);
    older
        .map(|(.., value)| *value)
        .or_else(|| SETTINGS.iter().find(|(known, ..)| *known == name)?.1)
}

/// As against a name that a script made up to hold a value.
pub(super) fn is_product_setting(name: &str) -> bool {
    let products =
        ["hive", "metastore", "mapred", "mapreduce", "tez", "orc", "parquet", "avro", "io", "skep"];
    name.split_once('.').is_some_and(|(product, _)| products.contains(&product))
}

pub(super) fn zone(value: &str) -> Result<Zone> {
    let value = value.trim();
    if value.is_empty() || value.eq_ignore_ascii_case("local") {
        Zone::named(&Zone::system_name())
    } else {
        Zone::named(value)
    }
}

pub(super) fn refusal(name: &str, wanted: &str, value: &str) -> Error {
    Error::semantic(format!("{name} must be {wanted}, not '{value}'"))
}

pub(super) fn check(name: &str, value: &str) -> Result<()> {
    let refused = |wanted: &str| Err(refusal(name, wanted, value));
    match SETTINGS
        .iter()
        .find(|(known, ..)| *known == current_name(name))
        .map_or(Any, |setting| setting.2)
    {
        Integer if value.parse::<i64>().is_err() => refused("a whole number"),
        OneOf(choices) if !choices.iter().any(|choice| choice.eq_ignore_ascii_case(value)) => {
            refused(&format!("one of {}", choices.join(", ")))
        }
        TimeZone => zone(value).map(drop),
        Version if HiveVersion::named(value).is_none() => {
            refused(&format!("one of {}", HiveVersion::ALL.map(HiveVersion::line).join(", ")))
        }
        _ => Ok(()),
    }
}
