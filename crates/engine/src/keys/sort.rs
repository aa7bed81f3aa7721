//! A stable sort that never compares two keys: it sorts by one word of each, then by the next among the ties.

use super::order::{Level, SortKeys, WORD_BYTES};

/// A word above a row's number, so that ties keep their order.
type Entry = u128;

/// Rows that tie on everything before a level and a depth in it.
struct Tie {
    start: usize,
    end: usize,
    level: usize,
    depth: usize,
}

impl SortKeys {
    /// The numbers of the rows, in the order of their keys.
    pub fn sorted(self) -> Vec<u32> {
        let rows = self.rows;
        let levels = pack(self.levels);
        let mut entries: Vec<Entry> = (0..rows as u128).collect();
        let mut ties = vec![Tie { start: 0, end: rows, level: 0, depth: 0 }];
        while let Some(tie) = ties.pop() {
            let Some(level) = levels.get(tie.level) else { continue };
            let tied = &mut entries[tie.start..tie.end];
            for entry in tied.iter_mut() {
                let row = *entry as u32;
                *entry = Entry::from(level.word(row as usize, tie.depth)) << 64 | Entry::from(row);
            }
            tied.sort_unstable();
            let mut start = tie.start;
            for run in tied.chunk_by(|one, two| one >> 64 == two >> 64) {
                let end = start + run.len();
                if run.len() > 1 && level.goes_on((run[0] >> 64) as u64) {
                    ties.push(Tie { start, end, level: tie.level, depth: tie.depth + WORD_BYTES });
                } else if run.len() > 1 {
                    ties.push(Tie { start, end, level: tie.level + 1, depth: 0 });
                }
                start = end;
            }
        }
        entries.into_iter().map(|entry| entry as u32).collect()
    }
}

/// Joins neighbouring levels whose ranges of words fit in one, and drops those that decide nothing.
fn pack(levels: Vec<Level>) -> Vec<Level> {
    let mut packed = Vec::new();
    let mut free_bits = 0;
    for level in levels {
        let Level::Words(mut words) = level else {
            packed.push(level);
            continue;
        };
        let (Some(&least), Some(&most)) = (words.iter().min(), words.iter().max()) else { continue };
        let bits = u64::BITS - (most - least).leading_zeros();
        match packed.last_mut() {
            _ if bits == 0 => {}
            Some(Level::Words(before)) if bits <= free_bits => {
                before.iter_mut().zip(words).for_each(|(all, word)| *all = *all << bits | (word - least));
                free_bits -= bits;
            }
            _ => {
                words.iter_mut().for_each(|word| *word -= least);
                packed.push(Level::Words(words));
                free_bits = u64::BITS - bits;
            }
        }
    }
    packed
}
