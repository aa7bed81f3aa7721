//! Functions that take a regular expression.

use std::ops::Range;

use skep_values::regex::{JavaRegex, Searcher};

use super::state::{Outcome, State, Stop, failed};
use super::{Builtin, rows};
use crate::data::Datum;
use crate::time::{Pattern, Zone};

pub static FUNCTIONS: &[Builtin] = &[
    rows("matches", "chararray, chararray -> boolean", |state, args| {
        Ok(matches(state, args)?.into())
    }),
    rows(".string.RegexMatch", "chararray, chararray -> int", |state, args| {
        Ok(i32::from(matches(state, args)?).into())
    }),
    rows(
        "REGEX_EXTRACT .string.RegexExtract",
        "chararray, chararray, int -> chararray",
        |state, args| {
            let (text, whole) = (args[0].str()?, state.flag(0) == Some(true));
            Ok(group(text, found(state, text, &args[1], whole)?, args[2].int()? as usize))
        },
    ),
    rows(
        "REGEX_EXTRACT_ALL .string.RegexExtractAll",
        "chararray, chararray -> ()",
        |state, args| {
            let (text, whole) = (args[0].str()?, state.flag(0) != Some(false));
            let searcher = found(state, text, &args[1], whole)?;
            Ok(Datum::Tuple(
                (1..=searcher.regex().groups()).map(|index| group(text, searcher, index)).collect(),
            ))
        },
    ),
    rows("REGEX_SEARCH", "chararray, chararray -> {(match:chararray)}", search),
    rows(
        "REPLACE .string.REPLACE",
        "chararray, chararray, chararray -> chararray",
        |state, args| {
            let (text, mut replaced) = (args[0].str()?, Vec::new());
            let searcher = searcher(state, args[1].str()?, false).map_err(|_| Stop::Null)?;
            if args[2].is_null() && searcher.find_at(text.as_bytes(), 0)?.is_none() {
                return Ok(text.into());
            }
            searcher
                .replace(text.as_bytes(), args[2].str()?.as_bytes(), &mut replaced)
                .map_err(|_| Stop::Null)?;
            Ok(Datum::Text(crate::data::parse::text(replaced.into())))
        },
    ),
    rows(
        "STRSPLIT .string.Split",
        "chararray -> () | chararray, chararray -> () | chararray, chararray, int -> ()",
        |state, args| Ok(Datum::Tuple(split(state, args)?)),
    ),
    rows(
        "STRSPLITTOBAG",
        "chararray -> {()} | chararray, chararray -> {()} | chararray, chararray, int -> {()}",
        |state, args| Ok(Datum::bag_of(split(state, args)?)),
    ),
    rows(".util.apachelogparser.HostExtractor", "chararray -> chararray", |state, args| {
        let (url, pattern) = (
            args[0].str()?,
            "^(?i:https?|ftp|file|mailto):(?://(?:[^/?#]*@)?(\\[.*?]|[^/?#:]*))?".into(),
        );
        Ok(group(url, found(state, url, &pattern, false)?, 1).to_text().to_lowercase().into())
    }),
    rows(".util.apachelogparser.DateExtractor", "chararray -> chararray", log_date),
];

fn searcher<'s>(
    state: &'s mut State,
    pattern: &str,
    whole: bool,
) -> skep_base::Result<&'s mut Searcher> {
    let compile = if whole { JavaRegex::whole } else { JavaRegex::new };
    state.searchers.get(pattern, |pattern| Ok(compile(pattern)?.searcher()))
}

fn matches(state: &mut State, args: &[Datum]) -> Result<bool, Stop> {
    let text = args[0].str()?;
    Ok(searcher(state, args[1].str()?, true)?.regex().is_match(text.as_bytes())?)
}

/// The searcher at its first match.
fn found<'s>(
    state: &'s mut State,
    text: &str,
    pattern: &Datum,
    whole: bool,
) -> Result<&'s Searcher, Stop> {
    let searcher =
        searcher(state, pattern.str().map_err(|_| failed("the pattern is null"))?, whole)?;
    searcher.find_at(text.as_bytes(), 0)?.ok_or(Stop::Null)?;
    Ok(searcher)
}

fn piece(text: &str, range: Range<usize>) -> Datum<'_> {
    text.get(range).into()
}

fn group<'a>(text: &'a str, searcher: &Searcher, index: usize) -> Datum<'a> {
    searcher.group(index).map_or(Datum::Null, |range| piece(text, range))
}

fn search<'a>(state: &mut State, args: &'a [Datum<'a>]) -> Outcome<'a> {
    let text = args[0].str()?;
    let searcher = searcher(state, args[1].str()?, false)?;
    let (mut start, mut groups) = (0, Vec::new());
    while start <= text.len()
        && let Some(range) = searcher.find_at(text.as_bytes(), start)?
    {
        groups.push(group(text, searcher, 1));
        start = range.end
            + if range.is_empty() {
                text[range.end..].chars().next().map_or(1, char::len_utf8)
            } else {
                0
            };
    }
    if groups.is_empty() { Err(Stop::Null) } else { Ok(Datum::bag_of(groups)) }
}

fn split<'a>(state: &mut State, args: &'a [Datum<'a>]) -> Result<Vec<Datum<'a>>, Stop> {
    let (text, pattern) = (args[0].str()?, args.get(1).map_or(Ok("\\s"), Datum::str)?);
    let (limit, mut pieces) = (args.get(2).map_or(Ok(0), Datum::int)?, Vec::new());
    searcher(state, pattern, false).map_err(|_| Stop::Null)?.split(
        text.as_bytes(),
        limit,
        &mut pieces,
    )?;
    Ok(pieces.into_iter().map(|range| piece(text, range)).collect())
}

/// The constructor takes the result's pattern, or the input's and the result's, and then a zone.
fn log_date<'a>(state: &mut State, args: &'a [Datum<'a>]) -> Outcome<'a> {
    const COMMON_LOG: &str = "dd/MMM/yyyy:HH:mm:ss Z";
    let (incoming, outgoing, zone) = match &state.call.constructor[..] {
        [] => (COMMON_LOG, "yyyy-MM-dd", "GMT"),
        [outgoing] => (COMMON_LOG, &**outgoing, "GMT"),
        [incoming, outgoing] => (&**incoming, &**outgoing, "GMT"),
        [incoming, outgoing, zone, ..] => (&**incoming, &**outgoing, &**zone),
    };
    let zone = *state.zones.get(zone, Zone::named)?;
    let time = state
        .patterns
        .get(incoming, Pattern::new)?
        .parse(args[0].str()?, zone, false)
        .ok_or(Stop::Null)?;
    Ok(Pattern::new(outgoing)?.format(time)?.into())
}
