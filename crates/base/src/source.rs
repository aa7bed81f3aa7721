//! Positions in a script, and how a message points at one.

/// A range of bytes in the text that was parsed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn to(self, last: Span) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// A piece of a script, and where it came from.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub name: &'a str,
    /// The line of the script, counted from 1, on which `text` starts.
    pub first_line: usize,
    pub text: &'a str,
}

/// Generated scripts have lines of megabytes; this many characters are shown on each side of the caret.
const SHOWN: usize = 100;

impl Source<'_> {
    /// `name:line:column`, then the line itself with a caret under the start of `span`.
    pub fn point_at(&self, span: Span) -> String {
        let last_line = |text: &str| -> Vec<char> {
            text.rsplit('\n').next().unwrap_or_default().chars().collect()
        };
        let before = &self.text[..self.text.floor_char_boundary(span.start)];
        let line = self.first_line + before.matches('\n').count();
        let column = last_line(before).len() + 1;
        let (masked, position) = crate::mask_script(self.text, before.len());
        let (before, after) = masked.split_at(position);
        let lead = last_line(before);
        let lead = &lead[lead.len().saturating_sub(SHOWN)..];
        let rest = after.lines().next().unwrap_or_default().chars().take(SHOWN);
        let shown: String = lead.iter().copied().chain(rest).collect();
        let indent: String = lead.iter().map(|&c| if c == '\t' { c } else { ' ' }).collect();
        format!("{}:{line}:{column}\n{shown}\n{indent}^", self.name)
    }
}

/// `; did you mean 'x'?` for the known name nearest to a misspelt one, or nothing where none is near.
pub fn did_you_mean(name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let name = name.to_lowercase();
    let distance = |other: &str| strsim::damerau_levenshtein(&name, &other.to_lowercase());
    let nearest =
        known.into_iter().map(|other| (distance(other.as_ref()), other.as_ref().to_owned())).min();
    match nearest {
        Some((edits, other)) if edits <= name.len().div_ceil(3) => {
            format!("; did you mean '{other}'?")
        }
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_counts_characters_and_keeps_tabs() {
        let source = Source { name: "a.hql", first_line: 3, text: "select\n\t'é', nme\r\nfrom t" };
        assert_eq!(source.point_at(Span::new(14, 17)), "a.hql:4:7\n\t'é', nme\n\t     ^");
    }

    #[test]
    fn only_a_near_name_is_offered() {
        assert_eq!(did_you_mean("nmae", ["id", "name"]), "; did you mean 'name'?");
        assert_eq!(did_you_mean("price", ["id", "name"]), "");
    }
}
