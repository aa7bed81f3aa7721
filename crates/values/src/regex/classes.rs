//! Java's characters and classes, which are ASCII unless a flag says otherwise.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::translate::Flags;

pub(super) const NOTHING: &str = r"[^\x00-\x{10FFFF}]";

/// Safe anywhere, in Java's syntax and in Rust's.
pub(super) fn coded(character: char) -> String {
    format!(r"\x{{{:X}}}", character as u32)
}

pub(super) fn signed(members: &str, negated: bool) -> String {
    format!("[{}{members}]", if negated { "^" } else { "" })
}

pub(super) fn literal(character: char, flags: Flags) -> String {
    if flags.ignore_case && character.is_alphabetic() {
        signed(&range(character, character, flags), false)
    } else if character.is_ascii_alphanumeric() {
        character.into()
    } else {
        coded(character)
    }
}

/// Members of a class, with their other cases where case is ignored.
pub(super) fn range(first: char, last: char, flags: Flags) -> String {
    let mut class = ClassUnicode::new([ClassUnicodeRange::new(first, last)]);
    if flags.ignore_case && flags.unicode_case {
        class.case_fold_simple();
    } else if flags.ignore_case {
        for letter in (first..=last.min('z')).filter(char::is_ascii_alphabetic) {
            let other = char::from(letter as u8 ^ 0x20);
            class.push(ClassUnicodeRange::new(other, other));
        }
    }
    class.iter().map(|range| format!("{}-{}", coded(range.start()), coded(range.end()))).collect()
}

/// The members of `\d` and its kin.
pub(super) fn predefined(letter: char, flags: Flags) -> Option<&'static str> {
    Some(match (letter, flags.unicode_classes) {
        ('d', false) => "0-9",
        ('s', false) => r"\x20\t-\r",
        ('w', false) => "0-9A-Za-z_",
        ('d', true) => r"\d",
        ('s', true) => r"\s",
        ('w', true) => r"\w",
        ('h', _) => r"\t\p{Zs}\x{180E}",
        ('v', _) => r"\n-\r\x{85}\x{2028}\x{2029}",
        _ => return None,
    })
}

/// A name, its members in ASCII, and those under `(?U)` or with `Is` before the name.
const POSIX: [(&str, &str, &str); 13] = [
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("ASCII", r"\x00-\x7F", r"\x00-\x7F"),
    ("Alpha", "A-Za-z", r"\p{Alphabetic}"),
    ("Digit", "0-9", r"\d"),
    ("Alnum", "0-9A-Za-z", r"\p{Alphabetic}\d"),
    ("Punct", r"\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E", r"\p{P}"),
    ("Graph", r"\x21-\x7E", r"[^\s\p{Cc}\p{Cn}]"),
    ("Print", r"\x20-\x7E", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    ("Blank", r"\x20\t", r"\p{Zs}\t"),
    ("Cntrl", r"\x00-\x1F\x7F", r"\p{Cc}"),
    ("XDigit", "0-9A-Fa-f", r"\d\p{Hex_Digit}"),
    ("Space", r"\x20\t-\r", r"\s"),
];

/// The blocks of Unicode that scripts name most, in lower case and without separators.
const BLOCKS: [(&str, char, char); 20] = [
    ("basiclatin", '\0', '\x7F'),
    ("latin1supplement", '\u{80}', '\u{FF}'),
    ("latinextendeda", '\u{100}', '\u{17F}'),
    ("latinextendedb", '\u{180}', '\u{24F}'),
    ("combiningdiacriticalmarks", '\u{300}', '\u{36F}'),
    ("greek", '\u{370}', '\u{3FF}'),
    ("cyrillic", '\u{400}', '\u{4FF}'),
    ("hebrew", '\u{590}', '\u{5FF}'),
    ("arabic", '\u{600}', '\u{6FF}'),
    ("devanagari", '\u{900}', '\u{97F}'),
    ("thai", '\u{E00}', '\u{E7F}'),
    ("generalpunctuation", '\u{2000}', '\u{206F}'),
    ("currencysymbols", '\u{20A0}', '\u{20CF}'),
    ("cjksymbolsandpunctuation", '\u{3000}', '\u{303F}'),
    ("hiragana", '\u{3040}', '\u{309F}'),
    ("katakana", '\u{30A0}', '\u{30FF}'),
    ("cjkunifiedideographs", '\u{4E00}', '\u{9FFF}'),
    ("hangulsyllables", '\u{AC00}', '\u{D7AF}'),
    ("halfwidthandfullwidthforms", '\u{FF00}', '\u{FFEF}'),
    ("emoticons", '\u{1F600}', '\u{1F64F}'),
];

/// The members of `\p{name}`. A name that is not known here is left for the engine to know or refuse.
pub(super) fn property(name: &str, flags: Flags) -> String {
    if let Some(block) = ["In", "block=", "blk="].iter().find_map(|it| name.strip_prefix(it)) {
        let block = block.replace([' ', '_', '-'], "").to_lowercase();
        if let Some((_, first, last)) = BLOCKS.iter().find(|(known, ..)| *known == block) {
            return range(*first, *last, Flags::default());
        }
    }
    let bare = name.strip_prefix("Is").unwrap_or(name);
    if let Some((_, ascii, unicode)) = POSIX.iter().find(|(known, ..)| *known == bare) {
        return if flags.unicode_classes || bare != name { *unicode } else { *ascii }.to_owned();
    }
    match bare {
        "javaLowerCase" => r"\p{Lowercase}",
        "javaUpperCase" => r"\p{Uppercase}",
        "javaWhitespace" => r"\t-\r\x1C-\x1F[\p{Z}&&[^\x{A0}\x{2007}\x{202F}]]",
        "javaSpaceChar" => r"\p{Z}",
        "javaDigit" => r"\d",
        "javaLetter" => r"\p{L}",
        "javaLetterOrDigit" | "LD" => r"\p{L}\d",
        "javaAlphabetic" => r"\p{Alphabetic}",
        "javaISOControl" => r"\p{Cc}",
        "Cs" => NOTHING,
        "L1" => r"\x00-\x{FF}",
        _ => return format!(r"\p{{{bare}}}"),
    }
    .to_owned()
}
