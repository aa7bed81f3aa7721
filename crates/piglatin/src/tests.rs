//! Tests through the reader, as a session drives it.

use skep_base::{Error, Result};

use crate::ast::{ExprKind, Literal, Operator, Statement};
use crate::{Command, Field, Host, Reader, Type, Verb, describe, parse_constant, parse_schema};

struct Echo;

impl Host for Echo {
    fn output_of(&self, command: &str) -> Result<String> {
        command
            .strip_prefix("echo ")
            .map(|rest| format!("{rest}\n"))
            .ok_or_else(|| Error::execution("failed"))
    }

    fn import(&self, _: &str) -> Result<String> {
        Ok("define keep(r) returns o {\n  t = filter $r by $0 > nope(;\n  $o = t;\n};".to_owned())
    }
}

fn read(script: &str) -> std::result::Result<Vec<Command>, String> {
    let mut reader = Reader::default();
    let mut all = || {
        let mark = reader.open("s.pig", script, &Echo)?;
        std::iter::from_fn(|| reader.next(mark, &Echo).transpose()).collect::<Result<Vec<_>>>()
    };
    all().map_err(|error| {
        format!("{error}\n{}", reader.sources.point_at(error.span.unwrap_or_default()))
    })
}

fn substituted(options: &str, script: &str) -> String {
    let mut reader = Reader::default();
    reader.parameters.load(options, &Echo).unwrap();
    let mark = reader.open("s.pig", script, &Echo).unwrap();
    reader.text(mark).to_owned()
}

#[test]
fn parameters_are_replaced_outside_comments_and_macros() {
    let script = "%default A 1\n%default B 'x y'\n%declare C `echo $A$B`\n'$C ${A}0 \\$A $1' -- $Z\ndefine m(p) returns void { $p }";
    let expected = "\n\n\n'7x y 70 $A $1' -- $Z\ndefine m(p) returns void { $p }";
    assert_eq!(substituted("# a comment\nA = 7\r\n", script), expected);
}

#[test]
fn an_undefined_parameter_is_placed() {
    let message = read("%declare DAY 1\na = load 'x/$DAYS';").unwrap_err();
    assert!(
        message.contains("Undefined parameter : DAYS; did you mean 'DAY'?\ns.pig:2:13"),
        "{message}"
    );
}

#[test]
fn an_error_in_a_macro_names_the_definition_and_the_call() {
    let message = read("import 'lib.pig';\nb = keep(a);").unwrap_err();
    assert!(
        message.contains("lib.pig:2:29")
            && message.contains("in macro 'keep', called at s.pig:2:1"),
        "{message}"
    );
}

#[test]
fn a_macros_own_aliases_are_renamed_for_each_call() {
    let commands =
        read("define m(r) returns o { t = distinct $r; $o = t; }; b = m(a); c = m(b);").unwrap();
    let alias = |command: &Command| match command {
        Command::Statement(Statement::Relation { alias: Some(alias), .. }) => alias.text.clone(),
        other => panic!("{other:?}"),
    };
    assert_eq!(
        commands.iter().map(alias).collect::<Vec<_>>(),
        ["macro_m_t_0", "b", "macro_m_t_1", "c"]
    );
    assert!(read("define m() returns void { m(); }; m();").unwrap_err().contains("calls itself"));
}

#[test]
fn grunt_commands_end_with_their_line_and_their_names_may_be_aliases() {
    let commands = read("set job.name 'a b' -- why\nrmf /x/*.gz; ls = load 'x'; dump ls").unwrap();
    let [Command::Grunt(set), Command::Grunt(remove), Command::Statement(_), Command::Grunt(dump)] =
        &commands[..]
    else {
        panic!("{commands:?}")
    };
    assert_eq!(set.words, ["job.name", "a b"]);
    assert_eq!(
        (remove.verb, &remove.words[..]),
        (Verb::RemoveIfExists, &["/x/*.gz".to_owned()][..])
    );
    assert_eq!(dump.words, ["ls"]);
}

#[test]
fn one_constant_in_parentheses_is_a_tuple() {
    assert_eq!(parse_constant("(1)"), Ok(Literal::Tuple(vec![Literal::Int(1)])));
    assert_eq!(parse_constant("-2147483648"), Ok(Literal::Int(i32::MIN)));
    assert_eq!(parse_constant("'\\uD83D\\uDE00\\t'"), Ok(Literal::Text("😀\t".to_owned())));
}

#[test]
fn long_chains_are_flat_and_deep_nesting_is_refused() {
    let terms = vec!["x == 1"; 10_000].join(" or ");
    let commands = read(&format!("b = filter a by {terms};")).unwrap();
    let Command::Statement(Statement::Relation { relation, .. }) = &commands[0] else { panic!() };
    let Operator::Filter { condition, .. } = &*relation.operator else { panic!() };
    assert!(matches!(&condition.kind, ExprKind::Or(terms) if terms.len() == 10_000));
    let deep = std::thread::Builder::new().stack_size(64 << 20).spawn(|| {
        for opener in ["(", "-  ", "not ", "f(", "{", "x#'k'"] {
            let repeated = if opener.starts_with('x') {
                format!("x{}", "#'k'".repeat(5000))
            } else {
                opener.repeat(5000)
            };
            assert!(
                read(&format!("b = filter a by {repeated}"))
                    .unwrap_err()
                    .contains("deeper than the limit")
            );
        }
    });
    deep.unwrap().join().unwrap();
}

fn random_fields(random: &mut fastrand::Rng, depth: usize) -> Vec<Field> {
    let field = |index| {
        let ty = match random.usize(..if depth == 0 { 4 } else { 7 }) {
            4 => Type::Tuple(random_fields(random, depth - 1)),
            5 => Type::Bag {
                tuple_name: random.bool().then(|| "t".to_owned()),
                fields: random_fields(random, depth - 1),
            },
            6 => Type::map(random_fields(random, depth - 1).remove(0).ty),
            simple => [Type::Int, Type::Chararray, Type::Bytearray, Type::DateTime][simple].clone(),
        };
        Field { name: random.bool().then(|| format!("a::f{index}")), ty }
    };
    (0..1 + depth % 3).map(field).collect()
}

#[test]
fn a_described_schema_parses_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let fields = random_fields(&mut random, 4);
        assert_eq!(parse_schema(&describe(&fields)), Ok(fields));
    }
}

#[test]
fn damaged_scripts_never_panic() {
    let script = "%declare P 'é'\ndefine m(r, n) returns o { $o = limit $r $n; };\na = load '$P' using X('\\t') as (x:int, b:{t:(y)}, m:[]);\n\
        b = foreach a { c = order b by y desc; generate x .., flatten(c) as (z), (x > 1.5e3f ? m#'k' : null), ['a'#1]; }\n\
        c = m(b, 2); split c into d if x in (1, 2), e otherwise; j = join d by (x, $1) left, e by * using 'skewed';\n\
        /* c */ sh echo 'a b'\nstore j into 'out';";
    assert_eq!(read(script).map(|commands| commands.len()), Ok(7));
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        let mut chars: Vec<char> = script.chars().collect();
        for _ in 0..random.usize(1..5) {
            let (to, from) = (random.usize(..chars.len()), random.usize(..chars.len()));
            match random.bool() {
                true => chars[to] = chars[from],
                false => drop(chars.remove(to)),
            }
        }
        if let Err(message) = read(&chars.iter().collect::<String>()) {
            assert!(message.contains('^'), "{message}");
        }
    }
}

#[test]
fn a_shell_waits_for_the_end_of_a_statement_only() {
    for whole in ["", "dump a\n", "a = load 'x'; ls\n", "b = foreach a { generate x; }\n"] {
        assert!(crate::is_complete(whole), "{whole}");
    }
    for part in ["a = load ';'\n", "b = foreach a {\n c = limit d 1;\n", "ls; a = load\n"] {
        assert!(!crate::is_complete(part), "{part}");
    }
}
