//! What the parser promises whatever it is given. Meaning is tested by scripts, through the binary.

use skep_hiveql::ast::{ExprKind, Literal, QueryBody};
use skep_hiveql::script::{Command, split};
use skep_hiveql::variables::substitute;
use skep_hiveql::{
    MAX_CHAIN, MAX_NESTING, parse_expression, parse_query, parse_statement, quote_identifier,
};

const STATEMENTS: &[&str] = &[
    "with c ( a ) as ( select 1 ) select distinct t . * , - a [ 0 ] . b x from db . t tablesample ( 10 percent ) t \
     lateral view outer explode ( m ) v as k , w left semi join ( select 1 y ) u on a <=> b where a not in ( 1 , 2 ) \
     group by a , b grouping sets ( ( a ) , ( ) ) having exists ( select 1 ) order by ( a desc , b ) limit 1 , 2",
    "select case a when 1 then 'é' else _UTF-8 0x41 end , cast ( a as map < int , struct < a : char ( 2 ) > > ) , \
     interval ( 1 ) day , trim ( both 'x' from a ) , sum ( a ) over ( w rows between 1 preceding and current row ) \
     from noop ( on t partition by a ) union all ( values ( 1 a , 2.5BD b ) )",
    "from t insert overwrite table u partition ( d = - 1 , e ) select transform ( * ) using 'cat' as a int , b \
     cluster by a insert overwrite local directory 'x' row format delimited fields terminated by '\\001' select 1",
    "create external table if not exists t ( a int default 1 not null , constraint k primary key ( a ) disable ) \
     partitioned by ( d date ) clustered by ( a ) into 2 buckets skewed by ( a ) on ( 1 ) stored as orc",
    "alter table t drop if exists partition ( d < '2' ) , partition ( d = 3 ) purge",
    "explain extended merge into t using ( select 1 ) s on a = b when matched and a then update set a = 1",
    "describe formatted db . t partition ( a = 1 ) c . $elem$",
    "show columns in t from db like 'a*'",
];

fn random_text(random: &mut fastrand::Rng, alphabet: &str, longest: usize) -> String {
    let alphabet: Vec<char> = alphabet.chars().collect();
    (0..random.usize(..=longest)).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
}

fn assert_parses_or_points_inside(text: &str) {
    if let Err(error) = parse_statement(text) {
        assert!(
            text.is_char_boundary(error.span.expect("every error has a place").start),
            "{text}"
        );
    }
}

/// The binary runs on a large stack too.
fn on_a_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_damaged_statement_is_read_or_refused() {
    let mut random = fastrand::Rng::with_seed(1);
    let vocabulary: Vec<&str> =
        STATEMENTS.iter().flat_map(|statement| statement.split(' ')).collect();
    for statement in STATEMENTS {
        assert_eq!(parse_statement(statement).err(), None, "{statement}");
        for _ in 0..500 {
            let mut words: Vec<&str> = statement.split(' ').collect();
            for _ in 0..random.usize(1..4) {
                let (at, word) =
                    (random.usize(..words.len()), vocabulary[random.usize(..vocabulary.len())]);
                match random.u8(..4) {
                    0 => words.insert(at, word),
                    1 => words[at] = word,
                    2 if at > 0 => _ = words.remove(at),
                    _ => words.truncate(at + 1),
                }
            }
            assert_parses_or_points_inside(&words.join(" "));
        }
    }
}

#[test]
fn any_characters_are_split_and_then_read_or_refused() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..10_000 {
        let start = ["select ", "set ", "!", ""][random.usize(..4)];
        let script = start.to_owned()
            + &random_text(&mut random, "'\"`\\;-/*\n\r (),.01eu_x${}é\u{a0}“", 16);
        assert_parses_or_points_inside(&script);
        assert!(substitute(&script, 40, &|_| Some("é".to_owned())).is_ok());
        for piece in split(&script) {
            assert!(script[piece.offset..].starts_with(piece.text), "{script}");
            if let Some((command, rest)) = Command::of(piece.text) {
                assert!(command.arguments(rest).len() <= rest.len());
            }
        }
    }
}

#[test]
fn escaped_strings_and_quoted_names_read_back() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2_000 {
        let text = random_text(&mut random, "'\"`\\;-/*\n u01%é😀", 12);
        let literal = format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"));
        assert_eq!(
            parse_expression(&literal).unwrap().kind,
            ExprKind::Literal(Literal::String(text.clone()))
        );
        let name = quote_identifier(&text);
        assert!(
            matches!(parse_expression(&name).unwrap().kind, ExprKind::Column(column) if column.name == text)
        );
        assert_eq!(
            split(&format!("select {literal} {name}; -- it's\nselect /* ; */ 2")).count(),
            2
        );
    }
}

#[test]
fn a_type_is_given_without_its_comments_and_spaces() {
    let cast = "cast(x as MAP < Double Precision, struct<`End` : DECIMAL (9, 2) comment 'c'> >)";
    let ExprKind::Cast { to, .. } = parse_expression(cast).unwrap().kind else { panic!("{cast}") };
    assert_eq!(to.text, "map<double precision,struct<End:decimal(9,2)>>");
}

#[test]
fn every_way_to_nest_meets_the_limit() {
    on_a_large_stack(|| {
        let shapes = [
            ("select ", "(", "1", ")"),
            ("select ", "f(", "1", ")"),
            ("select ", "not ", "1", ""),
            ("select ", "case when a then ", "1", " end"),
            ("select * from ", "(select * from ", "t", ") t"),
            ("select * from ", "(", "t", ")"),
            ("select * from ", "noop(on ", "t", ")"),
            ("", "(", "select 1", ")"),
            ("", "with a as (", "select 1", ") select 1"),
            ("", "explain ", "select 1", ""),
            ("alter table t change a a ", "array<", "int", ">"),
        ];
        for (start, open, middle, close) in shapes {
            let nested = |depth| {
                parse_statement(&format!(
                    "{start}{}{middle}{}",
                    open.repeat(depth),
                    close.repeat(depth)
                ))
            };
            assert_eq!(nested(MAX_NESTING - 5).err(), None, "{open}");
            assert!(
                nested(MAX_NESTING * 5).is_err_and(|error| error.message.contains("levels deep")),
                "{open}"
            );
        }
    });
}

#[test]
fn chains_meet_their_limit_even_when_cut_by_parentheses() {
    on_a_large_stack(|| {
        assert!(parse_expression(&format!("a{}", " + a * b".repeat(MAX_CHAIN - 5))).is_ok());
        let half = " + a".repeat(MAX_CHAIN / 2 + 1);
        for text in [format!("(a{half}){half}"), format!("a{}", ".b".repeat(MAX_CHAIN + 1))] {
            assert!(
                parse_expression(&text)
                    .is_err_and(|error| error.message.contains("chains more than"))
            );
        }
    });
}

#[test]
fn what_generated_scripts_repeat_stays_flat() {
    let repeated = |term, operator| vec![term; 10_000].join(operator);
    assert_eq!(parse_expression(&repeated("a = 1", " or ")).unwrap().children().len(), 10_000);
    assert_eq!(parse_expression(&repeated("a", " || ")).unwrap().children().len(), 10_000);
    let union = parse_query(&repeated("select a + 1 from t join u", " union all ")).unwrap();
    assert!(matches!(union.body, QueryBody::SetOperation { rest, .. } if rest.len() == 9_999));
}

#[test]
fn variables_that_hold_themselves_are_refused() {
    for value in ["${a}.", "${a}${a}"] {
        let padded = value.to_owned() + &" ".repeat(10_000);
        assert!(substitute("${a}", 40, &|_| Some(padded.clone())).is_err());
    }
}
