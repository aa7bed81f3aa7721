//! The arguments of the `pig` command. As in Pig, a long option takes one dash or two, and the options end at the
//! first word that is none.

use skep_base::did_you_mean;

use crate::{Job, presentation, rehearsal};

pub const HELP: &str = "\
usage: skep pig [OPTION...] [-f] FILE
       skep pig [OPTION...] -e STATEMENT...
       skep pig [OPTION...]

Runs a script, the statements after -e, or else standard input.

  -p, -param NAME=VALUE    give a value to $NAME; may be repeated
  -m, -param_file FILE     read such values from a file; -param wins over it
  -D NAME=VALUE            give a value to a property
  -P, -propertyFile FILE   read properties from a file
  -x, -exectype MODE       all run on this machine; the local ones also ignore fs.defaultFS
  -c, -check               find the script's mistakes, and run nothing
  -r, -dryrun              write the script with its parameters replaced to FILE.substituted,
                           and with its macros expanded to FILE.expanded
  -F, -stop_on_failure     store nothing more once a STORE has failed
  -M, -no_multiquery       run each STORE at once, and not together with the others
  -h, -help                print this text
  -i, -version             print skep's version

These are accepted and do nothing: -4, -b, -d, -l, -N, -t, -v, -w and -useHCatalog.
";

const LONG_OPTIONS: [(&str, &str); 20] = [
    ("4", "log4jconf"),
    ("b", "brief"),
    ("c", "check"),
    ("d", "debug"),
    ("e", "execute"),
    ("f", "file"),
    ("g", "embedded"),
    ("h", "help"),
    ("i", "version"),
    ("l", "logfile"),
    ("m", "param_file"),
    ("p", "param"),
    ("r", "dryrun"),
    ("t", "optimizer_off"),
    ("v", "verbose"),
    ("w", "warning"),
    ("x", "exectype"),
    ("F", "stop_on_failure"),
    ("M", "no_multiquery"),
    ("P", "propertyFile"),
];

const MODES: [&str; 7] =
    ["local", "mapreduce", "mapred", "tez", "tez_local", "spark", "spark_local"];

#[derive(Default)]
pub struct Options {
    pub job: Job,
    pub rehearsal: Option<rehearsal::Request>,
    pub presentation: skep_output::Options,
    pub parameters: Vec<String>,
    pub parameter_files: Vec<String>,
    pub properties: Vec<(String, String)>,
    pub property_files: Vec<String>,
    pub only_checks: bool,
    pub only_substitutes: bool,
    pub stops_on_failure: bool,
    pub stores_at_once: bool,
}

impl Options {
    /// An error says what is wrong with the arguments.
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self, String> {
        let (mut options, mut words, mut executes) = (Self::default(), Vec::new(), false);
        while let Some(argument) = arguments.next() {
            let Some(name) = argument.strip_prefix("--").or_else(|| argument.strip_prefix('-'))
            else {
                words.push(argument);
                match executes {
                    true => words.extend(arguments.by_ref().filter(|word| word != "-useHCatalog")),
                    // Pig ignores the options after a script's name, which nobody who writes them means.
                    false => continue,
                }
                break;
            };
            if let Some(request) = rehearsal::request(name) {
                options.rehearsal = Some(request);
                continue;
            }
            let mut value = || arguments.next().ok_or_else(|| format!("{argument} needs a value"));
            match LONG_OPTIONS
                .iter()
                .find(|(_, long)| *long == name)
                .map_or(name, |(short, _)| short)
            {
                "e" => executes = true,
                "f" => options.job = Job::File(value()?),
                "p" => options.parameters.push(value()?),
                "m" => options.parameter_files.push(value()?),
                "P" => options.property_files.push(value()?),
                "D" => options.properties.push(assignment(&value()?)),
                _ if name.starts_with('D') => options.properties.push(assignment(&name[1..])),
                _ if presentation::OPTIONS.contains(&name) => {
                    presentation::set(&mut options.presentation, name, value()?)?
                }
                "x" if is_local_mode(&value()?)? => {
                    options.properties.push((skep_files::DEFAULT_FS.into(), "file:///".into()));
                }
                "x" => {}
                "c" => options.only_checks = true,
                "r" => options.only_substitutes = true,
                "F" => options.stops_on_failure = true,
                "M" => options.stores_at_once = true,
                "h" => return Ok(Self { job: Job::Help, ..options }),
                "i" => return Ok(Self { job: Job::Version, ..options }),
                "g" => {
                    return Err(
                        "Pig embedded in another language is not supported by skep".to_owned()
                    );
                }
                "4" | "d" | "l" | "t" => drop(value()?),
                "b" | "v" | "w" | "N" | "no_fetch" | "useHCatalog" => {}
                _ => {
                    let hint = did_you_mean(
                        &format!("-{name}"),
                        LONG_OPTIONS.map(|(_, long)| format!("-{long}")),
                    );
                    return Err(format!("unknown option '{argument}'{hint}"));
                }
            }
        }
        // Were it taken for a word of the script, the statements before it would really run.
        if words.iter().any(|word| {
            word.starts_with('-') && rehearsal::request(word.trim_start_matches('-')).is_some()
        }) {
            return Err("--rehearse goes before the statements of -e".to_owned());
        }
        match options.job {
            _ if executes => options.job = Job::Text(words.join(" ")),
            Job::StandardInput if !words.is_empty() => {
                options.job = Job::File(words.swap_remove(0))
            }
            _ => {}
        }
        if (options.only_checks || options.only_substitutes) && !matches!(options.job, Job::File(_))
        {
            return Err("-check and -dryrun need a script file".to_owned());
        }
        Ok(options)
    }
}

pub fn assignment(text: &str) -> (String, String) {
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    (name.to_owned(), value.to_owned())
}

fn is_local_mode(mode: &str) -> Result<bool, String> {
    match MODES.iter().any(|known| known.eq_ignore_ascii_case(mode)) {
        true => Ok(mode.to_ascii_lowercase().ends_with("local")),
        false => Err(format!("unknown mode '{mode}'; the modes are {}", MODES.join(", "))),
    }
}
