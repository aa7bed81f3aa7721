//! Help for the functions that the binder turns into parts of the plan itself.

use crate::definition::Function;

pub(crate) static FUNCTIONS: &[Function] = &[
    Function::special(&["=", "=="], "a = b", "Whether `a` equals `b`; NULL if either is NULL."),
    Function::special(
        &["<>", "!="],
        "a <> b",
        "Whether `a` differs from `b`; NULL if either is NULL.",
    ),
    Function::special(
        &["<=>", "is_not_distinct_from"],
        "a <=> b",
        "As `=`, but NULL equals NULL and the result is never NULL.",
    ),
    Function::special(&["<"], "a < b", "Whether `a` is less than `b`."),
    Function::special(&["<="], "a <= b", "Whether `a` is at most `b`."),
    Function::special(&[">"], "a > b", "Whether `a` is greater than `b`."),
    Function::special(&[">="], "a >= b", "Whether `a` is at least `b`."),
    Function::special(
        &["and"],
        "a AND b",
        "False if either is false, else NULL if either is NULL, else true.",
    ),
    Function::special(
        &["or"],
        "a OR b",
        "True if either is true, else NULL if either is NULL, else false.",
    ),
    Function::special(&["not", "!"], "NOT a", "The opposite of a boolean."),
    Function::special(&["in"], "a IN (b, c, ...)", "Whether `a` equals one of the values."),
    Function::special(
        &["between"],
        "a BETWEEN low AND high",
        "Whether `a` lies in the range, ends included.",
    ),
    Function::special(
        &["case"],
        "CASE a WHEN b THEN c ... [ELSE d] END",
        "The result that follows the first value equal to `a`.",
    ),
    Function::special(
        &["when"],
        "CASE WHEN a THEN b ... [ELSE c] END",
        "The result that follows the first true condition.",
    ),
    Function::special(&["if"], "if(condition, a, b)", "`a` if the condition is true, else `b`."),
    Function::special(
        &["coalesce", "nvl"],
        "coalesce(a, b, ...)",
        "The first argument that is not NULL.",
    ),
    Function::special(&["nullif"], "nullif(a, b)", "NULL if `a` equals `b`, else `a`."),
    Function::special(&["isnull"], "isnull(a)", "Whether `a` is NULL."),
    Function::special(&["isnotnull"], "isnotnull(a)", "Whether `a` is not NULL."),
    Function::special(&["istrue"], "istrue(a)", "Whether `a` is true; false for NULL."),
    Function::special(&["isnottrue"], "isnottrue(a)", "Whether `a` is false or NULL."),
    Function::special(&["isfalse"], "isfalse(a)", "Whether `a` is false; false for NULL."),
    Function::special(&["isnotfalse"], "isnotfalse(a)", "Whether `a` is true or NULL."),
    Function::special(
        &["grouping"],
        "grouping(key, ...)",
        "One bit for each key, set where the row's grouping set leaves the key out.",
    ),
    Function::special(
        &["row_number"],
        "row_number() OVER (...)",
        "The number of the row in its partition, from 1.",
    ),
    Function::special(
        &["rank"],
        "rank() OVER (...)",
        "One more than the number of rows that sort before this one.",
    ),
    Function::special(
        &["dense_rank"],
        "dense_rank() OVER (...)",
        "One more than the number of distinct keys that sort before this row's.",
    ),
    Function::special(
        &["percent_rank"],
        "percent_rank() OVER (...)",
        "The rank, scaled to run from 0 to 1.",
    ),
    Function::special(
        &["cume_dist"],
        "cume_dist() OVER (...)",
        "The share of the partition's rows that do not sort after this one.",
    ),
    Function::special(
        &["ntile"],
        "ntile(n) OVER (...)",
        "The row's part, from 1, when the partition is cut into `n` nearly equal parts.",
    ),
    Function::special(
        &["lag"],
        "lag(a[, n[, default]]) OVER (...)",
        "The value of `a` in the row `n` rows earlier.",
    ),
    Function::special(
        &["lead"],
        "lead(a[, n[, default]]) OVER (...)",
        "The value of `a` in the row `n` rows later.",
    ),
    Function::special(
        &["first_value"],
        "first_value(a[, skip_nulls]) OVER (...)",
        "The value of `a` in the first row of the frame.",
    ),
    Function::special(
        &["last_value"],
        "last_value(a[, skip_nulls]) OVER (...)",
        "The value of `a` in the last row of the frame.",
    ),
];
