//! Hadoop's files of settings, such as `core-site.xml`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use skep_base::{Error, Result};

use crate::{Attempt, Config, DEFAULT_FS};

/// Of files that include each other, and of values that refer to each other.
const MOST_NESTING: usize = 20;

/// `core-site.xml` and `hdfs-site.xml`, from `HADOOP_CONF_DIR` or else from under `HADOOP_HOME`.
pub fn of_hadoop() -> Result<&'static Config> {
    static SITE: LazyLock<Result<Config>> = LazyLock::new(|| {
        let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let folder = variable("HADOOP_CONF_DIR")
            .or_else(|| Some(variable("HADOOP_HOME")?.join("etc/hadoop")));
        let mut config = Config::new();
        for name in ["core-site.xml", "hdfs-site.xml"] {
            if let Some(file) = folder.as_ref().map(|it| it.join(name)).filter(|it| it.exists()) {
                let pairs = read(&file)?.into_iter();
                config.extend(pairs.map(|(name, value)| (current_name(&name).to_owned(), value)));
            }
        }
        Ok(config.iter().map(|(name, value)| (name.clone(), expand(value, &config))).collect())
    });
    SITE.as_ref().map_err(Error::clone)
}

pub(crate) fn current_name(name: &str) -> &str {
    if name == "fs.default.name" { DEFAULT_FS } else { name }
}

/// The names and values in a file and those that it includes, in their order.
pub fn read(path: &Path) -> Result<Vec<(String, String)>> {
    read_nested(path, 0)
}

fn read_nested(path: &Path, depth: usize) -> Result<Vec<(String, String)>> {
    let in_file = |problem: String| Error::execution(format!("{}: {problem}", path.display()));
    if depth > MOST_NESTING {
        return Err(in_file("the file includes itself".to_owned()));
    }
    let bytes = std::fs::read(path).attempt("read", path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(&text, options)
        .map_err(|error| in_file(error.to_string()))?;
    let mut pairs = Vec::new();
    let mut pending = vec![document.root_element()];
    while let Some(node) = pending.pop() {
        let child = |tag| node.children().find(|child| child.has_tag_name(tag));
        let text_of = |tag| child(tag).and_then(|it| it.text()).or(node.attribute(tag));
        if node.has_tag_name("include") {
            let href = node.attribute("href").unwrap_or_default();
            let file = path.with_file_name("").join(href.trim_start_matches("file:"));
            match child("fallback").filter(|_| !file.exists()) {
                Some(fallback) => pending.push(fallback),
                None => pairs.extend(read_nested(&file, depth + 1)?),
            }
        } else if !node.has_tag_name("property") {
            pending.extend(node.children().rev());
        } else if let (Some(name), Some(value)) = (text_of("name"), text_of("value")) {
            pairs.push((name.trim().to_owned(), value.trim().to_owned()));
        }
    }
    Ok(pairs)
}

/// Replaces `${other.setting}`, `${env.VARIABLE}` and `${user.name}`, up to the first that has no value.
fn expand(value: &str, config: &Config) -> String {
    let once = |value: &str| {
        let (before, rest) = value.split_once("${")?;
        let (name, after) = rest.split_once('}')?;
        let found = match name.strip_prefix("env.") {
            Some(variable) => std::env::var(variable).ok()?,
            None if name == "user.name" => crate::user(),
            None => config.get(name)?.clone(),
        };
        Some(format!("{before}{found}{after}"))
    };
    let rounds = std::iter::successors(Some(value.to_owned()), |value| once(value));
    rounds.take(MOST_NESTING).last().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn included_files_count_where_they_stand() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, body: &str| {
            let head = r#"<configuration xmlns:xi="http://www.w3.org/2001/XInclude">"#;
            std::fs::write(folder.path().join(name), format!("{head}{body}</configuration>"))
                .unwrap();
            folder.path().join(name)
        };
        write("more.xml", "<property><name>b</name><value> ${a}/x </value></property>");
        let main = write(
            "main.xml",
            r#"<property name="a" value="1"/><xi:include href="more.xml"/>
               <xi:include href="gone.xml"><xi:fallback/></xi:include>"#,
        );
        let config: Config = read(&main).unwrap().into_iter().collect();
        assert_eq!(expand(&config["b"], &config), "1/x");
        let circle = write("circle.xml", r#"<xi:include href="circle.xml"/>"#);
        assert!(read(&circle).unwrap_err().message.contains("includes itself"));
    }
}
