//! The actions of an Oozie workflow, each as the command line that does the same.

use roxmltree::{Document, Node};
use skep_base::{Error, Result};

use crate::shell::Command;

pub fn commands(text: &str) -> Result<Vec<Command>> {
    let document = Document::parse(text).map_err(Error::syntax)?;
    let actions = document.descendants().filter(|node| node.has_tag_name("action"));
    let command = |action: Node| {
        let line = |node: Node| document.text_pos_at(node.range().start).row as usize;
        let query = action.children().find(|child| child.has_tag_name("query"));
        Some(Command {
            words: words(action)?,
            line: line(action),
            input: query.map(|query| (line(query), query.text().unwrap_or_default().to_owned())),
            ..Command::default()
        })
    };
    Ok(actions.filter_map(|action| command(action.first_element_child()?)).collect())
}

fn words(action: Node) -> Option<Vec<String>> {
    let texts = |node: Node, tag: &str| -> Vec<String> {
        let children = node.children().filter(|child| child.has_tag_name(tag));
        children.map(|child| child.text().unwrap_or_default().trim().to_owned()).collect()
    };
    let (program, variable, setting) = match action.tag_name().name() {
        "hive" => ("hive", "--hivevar", "--hiveconf"),
        "hive2" => ("beeline", "--hivevar", "--hiveconf"),
        "pig" => ("pig", "-param", "-D"),
        "shell" => return Some([texts(action, "exec"), texts(action, "argument")].concat()),
        "map-reduce" | "java" => return Some(vec!["hadoop".to_owned(), "jar".to_owned()]),
        "distcp" => return Some(vec!["hadoop".to_owned(), "distcp".to_owned()]),
        name @ ("sqoop" | "spark") => return Some(vec![name.to_owned()]),
        _ => return None,
    };
    let properties = action.descendants().filter(|node| node.has_tag_name("property"));
    let settings = properties
        .map(|property| [texts(property, "name"), texts(property, "value")].concat().join("="));
    let options = (texts(action, "script").into_iter().map(|script| ("-f", script)))
        .chain(texts(action, "param").into_iter().map(|assignment| (variable, assignment)))
        .chain(settings.filter(|text| text.contains('=')).map(|assignment| (setting, assignment)));
    let options = options.flat_map(|(option, value)| [option.to_owned(), value]);
    Some([program.to_owned()].into_iter().chain(options).chain(texts(action, "argument")).collect())
}
