//! OrcStorage's options. The files are those of Hive's tables.

use std::collections::BTreeMap;

use skep_base::Result;
use skep_columnar::Orc;
use skep_formats::Properties;
use skep_piglatin::ast::Function;

use crate::bind::invalid;

/// The short and the long name of each option, and the table property that means the same, if there is one.
const OPTIONS: [(&str, &str, &str); 6] = [
    ("s", "stripeSize", "orc.stripe.size"),
    ("r", "rowIndexStride", "orc.row.index.stride"),
    ("b", "bufferSize", "orc.compress.size"),
    ("c", "compress", "orc.compress"),
    ("p", "blockPadding", ""),
    ("v", "version", ""),
];

pub fn format(function: &Function, time_zone: &str) -> Result<Orc> {
    let words: Vec<&str> =
        function.arguments.iter().flat_map(|text| text.split_whitespace()).collect();
    let mut table = BTreeMap::new();
    for pair in words.chunks(2) {
        let name = pair[0].trim_start_matches('-');
        let (Some((.., property)), [_, value]) =
            (OPTIONS.iter().find(|(short, long, _)| name == *short || name == *long), pair)
        else {
            return Err(invalid(
                1200,
                format!(
                    "OrcStorage takes -s, -r, -b, -c, -p and -v, each with a value, and not {}",
                    pair[0]
                ),
            ));
        };
        table.insert(property.to_string(), value.to_string());
    }
    Orc::from_properties(&Properties { time_zone, ..Properties::of_table(&table) })
}
