//! Keeping passwords and keys out of what is printed.

use std::sync::LazyLock;

use regex::Regex;

const MASK: &str = "******";

/// The names of settings, properties and URI parameters that hold a secret.
const SECRET_NAME: &str = r"(?:(?:password|passwd|pwd|secret|token|credentials?|(?:secret|access|api|private|token|encryption)[._-]?key)|(?:account\.key|fixed\.token|client\.secret)[\w.-]*)";

/// A path of MongoDB has no `@`, so there a password is known even if it holds a bare slash.
const MONGODB_USER: &str = r"mongodb(?:\+srv)?://[^/:@\s]*:";

fn pattern(expression: &str) -> Regex {
    Regex::new(expression).expect("the patterns of this module are valid")
}

/// The value of a setting or property as it may be shown.
pub fn mask_setting(name: &str, value: &str) -> String {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i-u){SECRET_NAME}$")));
    if SECRET.is_match(name) { MASK.to_owned() } else { mask_text(value) }
}

/// The text without the passwords of any URIs in it.
pub fn mask_text(text: &str) -> String {
    static BEFORE_HOST: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"({MONGODB_USER})[^\s]*@|(://[^/:@\s]*:)[^/\s]*@")));
    static PARAMETER: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"((?i-u)[?&;][\w.-]*{SECRET_NAME}=)[^&;\s]*")));
    if !text.contains("://") {
        return text.to_owned();
    }
    let text = BEFORE_HOST.replace_all(text, format!("${{1}}${{2}}{MASK}@"));
    PARAMETER.replace_all(&text, format!("${{1}}{MASK}")).into_owned()
}

/// A piece of a script without the secrets that it gives as properties, settings or parts of URIs, and where the byte
/// at `position` is in that.
pub fn mask_script(text: &str, position: usize) -> (String, usize) {
    static SECRETS: LazyLock<Regex> = LazyLock::new(|| {
        let name = format!("(?i-u:{SECRET_NAME})");
        let property = format!(r#"{name}['"]\s*=?\s*(?:'((?:[^'\\]|\\.)*)|"((?:[^"\\]|\\.)*))"#);
        let setting = format!(r"(?i-u:\bset)\s+[^\s=]*{name}['\x22]?[ \t=]+([^;\n]*)");
        let in_uri = format!(
            r#"{MONGODB_USER}([^\s'"]*)@|://[^/:@\s]*:([^/\s]*)@|[?&;][\w.-]*{name}=([^&;\s'"]*)"#
        );
        let option = format!(r#"--[\w.-]*{name}[= ]([^\s;'"]+)"#);
        pattern(&[property, setting, in_uri, option].join("|"))
    });
    let (mut masked, mut done, mut moved) = (String::new(), 0, position);
    for secret in
        SECRETS.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next())
    {
        masked.extend([&text[done..secret.start()], MASK]);
        if position > secret.start() {
            moved = masked.len() + position.saturating_sub(secret.end());
        }
        done = secret.end();
    }
    (masked + &text[done..], moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_keeps_all_but_its_secrets() {
        let script = r#"set a.token = t1; x ('db.Password'='it\'s', "pwd" = "p", 'u'='s3://k:longsecret@b') here"#;
        let (masked, position) = mask_script(script, script.find("here").unwrap());
        let expected = r#"set a.token = ******; x ('db.Password'='******', "pwd" = "******", 'u'='s3://k:******@b') here"#;
        assert_eq!((masked.as_str(), &masked[position..]), (expected, "here"));
    }

    #[test]
    fn secrets_are_known_by_their_names() {
        for name in [
            "mongo.passwd",
            "javax.jdo.option.ConnectionPassword",
            "fs.s3a.secret.key",
            "api_token",
            "fs.bos.session.token.key",
            "fs.s3a.encryption.key",
            "fs.azure.sas.fixed.token.account.dfs.core.windows.net",
        ] {
            assert_eq!(mask_setting(name, "x"), MASK, "{name}");
        }
        for name in ["mapkey.delim", "fs.s3a.aws.credentials.provider", "token.delim"] {
            assert_eq!(mask_setting(name, "x"), "x", "{name}");
        }
    }

    #[test]
    fn a_uri_keeps_all_but_its_password() {
        assert_eq!(
            mask_text("mongodb://ann:p@ss:1@host:27017/db"),
            "mongodb://ann:******@host:27017/db"
        );
        assert_eq!(
            mask_text("jdbc:mysql://h/db?user=a&Password=b&x=1"),
            "jdbc:mysql://h/db?user=a&Password=******&x=1"
        );
        assert_eq!(mask_text("mongodb://ann:a/b@host/db"), "mongodb://ann:******@host/db");
        assert_eq!(mask_text("hdfs://host:8020/a@b"), "hdfs://host:8020/a@b");
    }
}
