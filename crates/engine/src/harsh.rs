//! Ways of running that are slower and give the same rows. The tests use them to reach paths that small tables miss.

use std::env::var;
use std::sync::LazyLock;

pub struct Harshness {
    /// Each plan goes through serialisation and back.
    pub round_trips: bool,
    /// Filters and joins stay where the script has them.
    pub leaves_plans: bool,
    /// The most rows that one operator hands to the next at once.
    pub batch_rows: Option<usize>,
}

pub static HARSHNESS: LazyLock<Harshness> = LazyLock::new(|| Harshness {
    round_trips: var("SKEP_ROUND_TRIP_PLANS").is_ok_and(|value| value == "1"),
    leaves_plans: var("SKEP_OPTIMIZER").is_ok_and(|value| value == "off"),
    batch_rows: var("SKEP_BATCH_ROWS")
        .ok()
        .and_then(|rows| rows.parse().ok())
        .filter(|&rows| rows > 0),
});
