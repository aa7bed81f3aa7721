//! Rewrites a pattern of `java.util.regex` in the syntax that `regex` and `fancy-regex` share.
//!
//! Java's flags are applied here rather than passed on, since they mean other things there.

use super::classes;

const MAX_DEPTH: usize = 100;
const LINE_ENDS: &str = r"\n\r\x{85}\x{2028}\x{2029}";

/// Java's `^` and `$` need look-around only on texts that hold line ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Anchors {
    #[default]
    Plain,
    /// `$` also matches before a line end that closes the text.
    LastLine,
    EveryLine,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Translation {
    pub exact: String,
    /// With anchors at the two ends of the text only.
    pub linear: String,
    pub anchors: Anchors,
    pub backtracks: bool,
    /// Empty for a group with no name.
    pub group_names: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub ignore_case: bool,
    pub unicode_case: bool,
    pub unicode_classes: bool,
    multiline: bool,
    dot_all: bool,
    unix_lines: bool,
    comments: bool,
}

type Outcome<T = ()> = Result<T, String>;

enum Escape {
    Character(char),
    Class(String),
}

pub(super) fn translate(pattern: &str) -> Outcome<Translation> {
    let pattern = without_quotes(pattern);
    let mut reader =
        Reader { rest: &pattern, flags: Flags::default(), out: Translation::default() };
    reader.alternatives(0)?;
    if reader.rest.is_empty() { Ok(reader.out) } else { Err("a ')' closes no group".into()) }
}

/// Spells out `\Q…\E`.
fn without_quotes(pattern: &str) -> String {
    let (mut out, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        if character == '\\'
            && let Some(rest) = characters.as_str().strip_prefix('Q')
        {
            let (quoted, rest) = rest.split_once(r"\E").unwrap_or((rest, ""));
            out.extend(quoted.chars().map(classes::coded));
            characters = rest.chars();
        } else {
            out.push(character);
            out.extend(if character == '\\' { characters.next() } else { None });
        }
    }
    out
}

struct Reader<'a> {
    rest: &'a str,
    flags: Flags,
    out: Translation,
}

impl<'a> Reader<'a> {
    fn emit(&mut self, text: &str) {
        self.out.exact.push_str(text);
        self.out.linear.push_str(text);
    }

    fn raw(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn peek(&mut self) -> Option<char> {
        while self.flags.comments {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\x0B', '\x0C', '\r']);
            let Some(comment) = self.rest.strip_prefix('#') else { break };
            self.rest = comment.trim_start_matches(|character| !matches!(character, '\n' | '\r'));
        }
        self.rest.chars().next()
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek();
        self.rest.strip_prefix(text).inspect(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, close: char) -> Outcome<&'a str> {
        let inside;
        (inside, self.rest) =
            self.rest.split_once(close).ok_or(format!("a '{close}' is missing"))?;
        Ok(inside)
    }

    fn alternatives(&mut self, depth: usize) -> Outcome {
        while self.peek().is_some_and(|next| next != ')') {
            let start = (self.out.exact.len(), self.out.linear.len());
            if self.eat("|") {
                self.emit("|");
            } else if self.atom(depth)? {
                self.repetitions(start)?;
            }
        }
        Ok(())
    }

    /// Tells whether there is something to repeat.
    fn atom(&mut self, depth: usize) -> Outcome<bool> {
        let text = match self.raw().unwrap_or_default() {
            '(' => return self.group(depth),
            '[' => self.class(depth)?,
            '.' if self.flags.dot_all => "(?s:.)".to_owned(),
            '.' => format!("[^{}]", self.line_ends()),
            '^' if self.flags.multiline => return Ok(self.line_start()),
            '^' => r"\A".to_owned(),
            '$' => return Ok(self.line_end(self.flags.multiline)),
            '\\' if self.eat("Z") => return Ok(self.line_end(false)),
            '\\' => self.outer_escape()?,
            mark @ ('*' | '+' | '?') => return Err(format!("'{mark}' has nothing to repeat")),
            '{' => return self.counts().map(|_| false),
            character => classes::literal(character, self.flags),
        };
        self.emit(&text);
        Ok(true)
    }

    fn line_ends(&self) -> &'static str {
        if self.flags.unix_lines { r"\n" } else { LINE_ENDS }
    }

    fn inside_line_end(&self) -> &'static str {
        if self.flags.unix_lines { "" } else { r"(?!(?<=\r)\n)" }
    }

    fn line_start(&mut self) -> bool {
        let exact = format!(r"(?<![^{}]){}(?!\z)", self.line_ends(), self.inside_line_end());
        self.anchor(Anchors::EveryLine, r"\A", &exact)
    }

    fn line_end(&mut self, every_line: bool) -> bool {
        let (ends, guard) = (self.line_ends(), self.inside_line_end());
        if every_line {
            return self.anchor(Anchors::EveryLine, r"\z", &format!("(?![^{ends}]){guard}"));
        }
        let pair = if self.flags.unix_lines { "" } else { r"\r\n|" };
        self.anchor(Anchors::LastLine, r"\z", &format!(r"(?=(?:{pair}[{ends}])?\z){guard}"))
    }

    fn anchor(&mut self, kind: Anchors, linear: &str, exact: &str) -> bool {
        self.out.anchors = self.out.anchors.max(kind);
        self.out.linear.push_str(linear);
        self.out.exact.push_str(&format!("(?:{exact})"));
        true
    }

    /// `start` is where the repeated atom begins in each of the two outputs.
    fn repetitions(&mut self, start: (usize, usize)) -> Outcome {
        let counts = match self.peek() {
            Some('*' | '+' | '?') => self.raw().into_iter().collect(),
            Some('{') => {
                self.raw();
                self.counts()?
            }
            _ => return Ok(()),
        };
        self.emit(&counts);
        if self.eat("?") {
            self.emit("?");
        } else if self.eat("+") {
            self.out.backtracks = true;
            self.out.exact.insert_str(start.0, "(?>");
            self.out.linear.insert_str(start.1, "(?>");
            self.emit(")");
        }
        Ok(())
    }

    fn counts(&mut self) -> Outcome<String> {
        let problem = || r"a '{' must start a count such as {2,5}; \{ is a brace".to_owned();
        let inside = self.until('}').map_err(|_| problem())?;
        let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
        let number = |text: &str| text.parse::<u32>().map_err(|_| problem());
        if number(least)? > if most.is_empty() { u32::MAX } else { number(most)? } {
            return Err(format!("the counts {{{inside}}} are out of order"));
        }
        Ok(format!("{{{inside}}}"))
    }

    fn group(&mut self, depth: usize) -> Outcome<bool> {
        if depth >= MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} deep"));
        }
        let outer = self.flags;
        if let Some(kind) = ["?=", "?!", "?<=", "?<!", "?>"].into_iter().find(|it| self.eat(it)) {
            self.out.backtracks = true;
            self.emit(&format!("({kind}"));
        } else if self.eat("?<") {
            let name = self.until('>')?.to_owned();
            let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
            if !is_word || self.out.group_names.contains(&name) {
                return Err(format!("'{name}' cannot name this group"));
            }
            self.out.group_names.push(name);
            self.emit("(");
        } else if self.eat("?") {
            if self.read_flags()? == ')' {
                return Ok(false);
            }
            self.emit("(?:");
        } else {
            self.out.group_names.push(String::new());
            self.emit("(");
        }
        self.alternatives(depth + 1)?;
        self.flags = outer;
        self.emit(")");
        if self.raw().is_some() { Ok(true) } else { Err("a group is not closed".into()) }
    }

    /// Gives the mark that ends them.
    fn read_flags(&mut self) -> Outcome<char> {
        let mut on = true;
        loop {
            match self.raw() {
                Some(end @ (')' | ':')) => return Ok(end),
                Some('-') if on => on = false,
                Some('i') => self.flags.ignore_case = on,
                Some('m') => self.flags.multiline = on,
                Some('s') => self.flags.dot_all = on,
                Some('d') => self.flags.unix_lines = on,
                Some('x') => self.flags.comments = on,
                Some('u') => self.flags.unicode_case = on,
                Some('U') => (self.flags.unicode_classes, self.flags.unicode_case) = (on, on),
                _ => return Err("'(?' is followed by no known flag".into()),
            }
        }
    }

    /// An escape outside a class.
    fn outer_escape(&mut self) -> Outcome<String> {
        let before = self.rest;
        Ok(match self.raw() {
            Some(letter @ ('A' | 'z' | 'b' | 'B')) => format!(r"\{letter}"),
            Some('G') => {
                self.out.backtracks = true;
                r"\G".to_owned()
            }
            Some('R') => format!(r"(?:\r\n|[\x0B\x0C{LINE_ENDS}])"),
            Some('k') if self.eat("<") => {
                let name = self.until('>')?;
                let index = self.out.group_names.iter().position(|known| known == name);
                self.back_reference(index.ok_or(format!("no group is named '{name}'"))? + 1)
            }
            Some(first @ '1'..='9') => {
                let mut index = first as usize - '0' as usize;
                while let Some(digit) = self.rest.chars().next().and_then(|it| it.to_digit(10))
                    && index * 10 + digit as usize <= self.out.group_names.len()
                {
                    index = index * 10 + digit as usize;
                    self.raw();
                }
                self.back_reference(index)
            }
            _ => {
                self.rest = before;
                match self.escape()? {
                    Escape::Character(character) => classes::literal(character, self.flags),
                    Escape::Class(class) => class,
                }
            }
        })
    }

    fn back_reference(&mut self, index: usize) -> String {
        if index > self.out.group_names.len() {
            return classes::NOTHING.to_owned();
        }
        self.out.backtracks = true;
        format!(r"(?{}:\{index})", if self.flags.ignore_case { "i" } else { "" })
    }

    fn escape(&mut self) -> Outcome<Escape> {
        let letter = self.raw().ok_or("it ends with a lone backslash")?;
        let code = match letter {
            't' => 9,
            'n' => 10,
            'f' => 12,
            'r' => 13,
            'a' => 7,
            'e' => 27,
            'c' => self.raw().ok_or(r"\c needs a letter")? as u32 ^ 64,
            '0' => {
                self.code(8, 1, if self.rest.starts_with(['0', '1', '2', '3']) { 3 } else { 2 })?
            }
            'x' if self.eat("{") => {
                u32::from_str_radix(self.until('}')?, 16).map_err(|why| why.to_string())?
            }
            'x' => self.code(16, 2, 2)?,
            'u' => match self.code(16, 4, 4)? {
                high @ 0xD800..0xDC00 if self.eat(r"\u") => {
                    0x10000 + ((high & 0x3FF) << 10 | self.code(16, 4, 4)? & 0x3FF)
                }
                code => code,
            },
            'p' | 'P' => {
                let name = match self.raw() {
                    Some('{') => self.until('}')?.to_owned(),
                    letter => letter.into_iter().collect(),
                };
                let class = classes::property(&name, self.flags);
                return Ok(Escape::Class(classes::signed(&class, letter == 'P')));
            }
            _ if letter.is_ascii_alphanumeric() => {
                let class = classes::predefined(letter.to_ascii_lowercase(), self.flags);
                let class = class.ok_or(format!(r"\{letter} has no meaning here"))?;
                return Ok(Escape::Class(classes::signed(class, letter.is_ascii_uppercase())));
            }
            _ => letter as u32,
        };
        // No text holds half of a surrogate pair, so the last character before them stands in.
        Ok(Escape::Character(char::from_u32(code).unwrap_or('\u{D7FF}')))
    }

    fn code(&mut self, radix: u32, least: usize, most: usize) -> Outcome<u32> {
        let count = self.rest.chars().take(most).take_while(|it| it.is_digit(radix)).count();
        let digits;
        (digits, self.rest) = self.rest.split_at(count);
        let code = u32::from_str_radix(digits, radix).ok().filter(|_| count >= least);
        code.ok_or_else(|| "a character's code is cut short".into())
    }

    /// After its `[`.
    fn class(&mut self, depth: usize) -> Outcome<String> {
        if depth >= MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} deep"));
        }
        let negated = self.eat("^");
        let mut operands = vec![String::new()];
        let mut is_first = true;
        while std::mem::take(&mut is_first) || !self.eat("]") {
            if self.eat("&&") {
                operands.push(String::new());
                continue;
            }
            let item = if self.eat("[") { self.class(depth + 1)? } else { self.class_range()? };
            operands.last_mut().into_iter().for_each(|operand| operand.push_str(&item));
        }
        operands.retain(|operand| !operand.is_empty());
        // Java 8 negates only what comes before the first `&&`.
        let operands = operands.iter().enumerate();
        let parts: Vec<_> =
            operands.map(|(at, it)| classes::signed(it, negated && at == 0)).collect();
        Ok(format!("[{}]", parts.join("&&")))
    }

    fn class_range(&mut self) -> Outcome<String> {
        let first = match self.class_member()? {
            Escape::Character(first) => first,
            Escape::Class(class) => return Ok(class),
        };
        if ["-]", "-["].iter().any(|end| self.rest.starts_with(end)) || !self.eat("-") {
            return Ok(classes::range(first, first, self.flags));
        }
        match self.class_member()? {
            Escape::Character(last) if first <= last => Ok(classes::range(first, last, self.flags)),
            _ => Err(format!("the range that starts at '{first}' has no proper end")),
        }
    }

    fn class_member(&mut self) -> Outcome<Escape> {
        self.peek();
        match self.raw().ok_or("a '[' is not closed")? {
            '\\' => self.escape(),
            character => Ok(Escape::Character(character)),
        }
    }
}
