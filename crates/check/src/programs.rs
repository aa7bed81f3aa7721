//! What a command line starts.

/// Programs that start the one whose name follows their options.
const LAUNCHERS: [&str; 9] =
    ["exec", "nohup", "time", "nice", "sudo", "env", "timeout", "command", "eval"];

const OTHERS: [&str; 16] = [
    "sqoop", "spark", "spark2", "spark3", "pyspark", "impala", "mapred", "yarn", "oozie", "hbase",
    "flume", "mahout", "hcat", "presto", "trino", "flink",
];

pub fn without_launchers(words: &[String]) -> &[String] {
    let Some((_, mut rest)) =
        words.split_first().filter(|(first, _)| LAUNCHERS.contains(&first.as_str()))
    else {
        return words;
    };
    loop {
        rest = match rest {
            [option, _, after @ ..] if option == "-u" => after,
            [word, after @ ..]
                if word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                    || word.contains('=') =>
            {
                after
            }
            _ => return without_launchers(rest),
        };
    }
}

/// Says so if the command is one of a Hadoop cluster's that skep does not stand for.
pub fn not_replaced(words: &[String]) -> Option<String> {
    let program = words.first()?.rsplit('/').next()?;
    let what = match program {
        "hadoop" | "hdfs" => {
            let skipped = if words.get(1)? == "--config" { 3 } else { 1 };
            let verb = words.get(skipped).filter(|verb| !["fs", "dfs"].contains(&verb.as_str()))?;
            format!("{program} {verb}")
        }
        _ if OTHERS.contains(&program.split('-').next()?) => program.to_owned(),
        _ => return None,
    };
    Some(format!("skep does not replace {what}"))
}
