//! The commands of a shell script, with the words that they would get. What only a run can tell reads `${name}`.

use std::collections::HashMap;

use skep_base::{Error, Result};
use tree_sitter::{Node, Parser};

/// Variables that hold each other twice over double with every line.
const LONGEST_VALUE: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct Command {
    pub words: Vec<String>,
    pub line: usize,
    /// The line on which each word starts, where that is known.
    pub word_lines: Vec<usize>,
    /// Its standard input and the line on which that starts, where the script spells it out.
    pub input: Option<(usize, String)>,
    pub input_file: Option<String>,
}

impl Command {
    pub fn line_of(&self, word: &str) -> usize {
        let found = self.words.iter().position(|own| own == word);
        found.and_then(|at| self.word_lines.get(at).copied()).unwrap_or(self.line)
    }
}

struct Reader<'a> {
    text: &'a str,
    /// As the script last set them, whichever branches it would take.
    variables: HashMap<String, String>,
    commands: Vec<Command>,
}

pub fn commands(text: &str) -> Result<Vec<Command>> {
    let text = &text.replace("\r\n", "\n");
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).map_err(Error::internal)?;
    let tree = parser.parse(text, None).ok_or_else(|| Error::internal("no syntax tree"))?;
    let mut reader = Reader { text, variables: HashMap::new(), commands: Vec::new() };
    reader.visit(tree.root_node());
    Ok(reader.commands)
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn field<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

fn line(node: Node) -> usize {
    node.start_position().row + 1
}

impl Reader<'_> {
    fn visit(&mut self, node: Node) {
        children(node).into_iter().for_each(|child| self.visit(child));
        match node.kind() {
            "variable_assignment" => {
                let name = field(node, "name").into_iter().map(|name| self.source(name)).collect();
                let value =
                    field(node, "value").into_iter().map(|value| self.word(value)).collect();
                self.assign(name, value);
            }
            "command" => {
                let command = self.command(node);
                // `read -d '' QUERY <<EOF` is how long text gets into a variable.
                if let ([program, .., name], Some((_, text))) = (&command.words[..], &command.input)
                    && program == "read"
                {
                    self.assign(name.clone(), text.clone());
                }
                self.commands.push(command);
            }
            _ => {}
        }
    }

    fn assign(&mut self, name: String, value: String) {
        if value == "${output}" || value.len() > LONGEST_VALUE {
            self.variables.remove(&name);
        } else {
            self.variables.insert(name, value);
        }
    }

    fn source(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }

    fn command(&self, node: Node) -> Command {
        let mut command = Command { line: line(node), ..Command::default() };
        for word in
            field(node, "name").into_iter().flat_map(children).chain(field(node, "argument"))
        {
            let text = self.word(word);
            match word.kind() {
                "simple_expansion" | "expansion" => {
                    command.words.extend(text.split_whitespace().map(str::to_owned))
                }
                _ => command.words.push(text),
            }
            command.word_lines.resize(command.words.len(), line(word));
        }
        let statement = node.parent().filter(|parent| parent.kind() == "redirected_statement");
        for redirect in [node].into_iter().chain(statement).flat_map(children) {
            self.redirect(redirect, &mut command);
        }
        if let Some(feeder) = feeder(statement.unwrap_or(node)) {
            let Command { words, line, input, .. } = self.command(feeder);
            match &words[..] {
                [cat] if cat == "cat" => command.input = input,
                [cat, file] if cat == "cat" => command.input_file = Some(file.clone()),
                [echo, .., text] if echo == "echo" => command.input = Some((line, text.clone())),
                _ => {}
            }
        }
        command
    }

    fn redirect(&self, redirect: Node, command: &mut Command) {
        let parts = children(redirect);
        let part = |kind: &str| parts.iter().copied().find(|part| part.kind() == kind);
        match redirect.kind() {
            "heredoc_redirect" => {
                let is_literal = part("heredoc_start")
                    .is_some_and(|start| self.source(start).contains(['\'', '"', '\\']));
                command.input = part("heredoc_body").map(|body| match is_literal {
                    true => (line(body), self.source(body).to_owned()),
                    false => (line(body), self.expanded(body, 0, "$`\\")),
                });
            }
            "herestring_redirect" => {
                command.input = parts.last().map(|&text| (line(text), self.word(text)))
            }
            "file_redirect" if self.source(redirect).starts_with('<') => {
                command.input_file = parts.last().map(|&file| self.word(file))
            }
            _ => {}
        }
    }

    fn word(&self, node: Node) -> String {
        let source = self.source(node);
        match node.kind() {
            "raw_string" => source.trim_matches('\'').to_owned(),
            "string" => self.expanded(node, 1, "$`\\\""),
            "concatenation" => {
                node.children(&mut node.walk()).map(|part| self.word(part)).collect()
            }
            "simple_expansion" | "expansion" => self.value(node),
            "command_substitution" | "arithmetic_expansion" => {
                let inner =
                    children(node).pop().and_then(|inner| inner.child_by_field_name("body"));
                match inner.filter(|body| body.kind() == "command").map(|body| self.command(body)) {
                    Some(Command { words, input: Some((_, text)), .. }) if words == ["cat"] => text,
                    _ => "${output}".to_owned(),
                }
            }
            _ => source.replace('\\', ""),
        }
    }

    fn value(&self, expansion: Node) -> String {
        let parts = children(expansion);
        let name = parts.first().map_or("", |&name| self.source(name));
        let is_plain = self.source(expansion).trim_matches(['$', '{', '}']) == name;
        match self.variables.get(name) {
            Some(value) if is_plain => value.clone(),
            _ if name.starts_with(|c: char| c.is_alphabetic()) => format!("${{{name}}}"),
            _ => format!("${{argument{}}}", name.replace(|c: char| !c.is_alphanumeric(), "")),
        }
    }

    /// The text between quotes of that width, in which a backslash protects only the `special` characters.
    fn expanded(&self, node: Node, quote: usize, special: &str) -> String {
        let (mut text, mut done) = (String::new(), node.start_byte() + quote);
        let plain = |from: usize, to: usize| {
            unescaped(self.text.get(from..to).unwrap_or_default(), special)
        };
        for part in children(node).into_iter().filter(|part| !part.kind().ends_with("_content")) {
            // The parser counts the space before an expansion as a part of it.
            let source = self.source(part);
            text += &plain(done, part.start_byte() + source.len() - source.trim_start().len());
            text += &self.word(part);
            done = part.end_byte();
        }
        text + &plain(done, node.end_byte().saturating_sub(quote))
    }
}

/// The command whose output goes into this statement.
fn feeder(statement: Node) -> Option<Node> {
    let pipeline = statement.parent().filter(|parent| parent.kind() == "pipeline")?;
    // In `cat <<EOF | hive`, the pipeline is a part of the redirection.
    let before = statement.prev_named_sibling().or_else(|| {
        pipeline.parent().filter(|parent| parent.kind() == "heredoc_redirect")?.parent()
    })?;
    Some(before.child_by_field_name("body").unwrap_or(before))
        .filter(|node| node.kind() == "command")
}

fn unescaped(text: &str, special: &str) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars().peekable());
    while let Some(c) = characters.next() {
        // A line that goes on keeps its break, so that later lines keep their numbers.
        let protected =
            characters.next_if(|&next| c == '\\' && (special.contains(next) || next == '\n'));
        plain.push(protected.unwrap_or(c));
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last(script: &str) -> Command {
        commands(script).unwrap().into_iter().rfind(|command| command.words[0] == "hive").unwrap()
    }

    #[test]
    fn words_are_those_that_the_shell_gives() {
        for (script, words) in [
            (
                r#"T=sales; hive -e "select \"a\", \$x from $T""#,
                &["hive", "-e", r#"select "a", $x from sales"#][..],
            ),
            (
                "H='hive -S'; $H -d day=$1 -f a\\ b.hql",
                &["hive", "-S", "-d", "day=${argument1}", "-f", "a b.hql"],
            ),
            ("D=$(date); n=$(hive -e \"select '$D' $D\")", &["hive", "-e", "select '${D}' ${D}"]),
            ("Q=$(cat <<END\nselect 1\nEND\n)\nhive -e \"$Q\"", &["hive", "-e", "select 1"]),
        ] {
            let given = last(script).words;
            assert_eq!(given.iter().map(|word| word.trim_end()).collect::<Vec<_>>(), words);
        }
    }

    #[test]
    fn standard_input_is_found_however_it_is_given() {
        for (script, line) in [
            ("T=t\nhive <<EOF\nselect 1 from $T\nEOF\n", 3),
            ("cat <<'EOF' | hive -S\nselect 1 from t\nEOF\n", 2),
            ("echo 'select 1 from t' | hive", 1),
            ("echo 'select 1 from t' | hive > out.txt", 1),
            ("hive <<< 'select 1 from t'", 1),
        ] {
            let (first, text) = last(script).input.expect(script);
            assert_eq!((first, text.trim()), (line, "select 1 from t"), "{script}");
        }
        assert_eq!(last("hive < a.hql").input_file.as_deref(), Some("a.hql"));
    }
}
