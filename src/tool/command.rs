//! A tool that is only a command line with placeholders.

use std::str::FromStr;

use regex_lite::{Captures, Regex};

use super::variant::Parameter;

/// Each is a variable of `runtool-protocol.sh`.
const PLACEHOLDERS: [&str; 6] = ["class", "classpath", "sources", "budget", "seed", "out"];

/// Its words, quoted for bash. A value is never split, and never read as code.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    words: String,
    /// Those that it uses, as in `{param.depth}`.
    pub parameters: Vec<Parameter>,
}

subjects::deserialize_by_parsing!(CommandLine);

impl CommandLine {
    pub(super) fn script(&self) -> String {
        include_str!("../../tools/command.sh").replace("COMMAND", &self.words)
    }
}

impl FromStr for CommandLine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words = shlex::split(text).filter(|words| !words.is_empty() && !text.contains('\0'));
        let words = words.ok_or("this is no command line; check that its quotes pair up")?;
        if let Some(sign) =
            words.iter().find(|word| ["|", ">", ">>", "<", "2>&1", "&&", "||", ";", "&"].contains(&word.as_str()))
        {
            return Err(format!(
                "no shell reads this line, so {sign} would be an argument; put such a command in a script"
            ));
        }
        // `${name}` belongs to a script that the line passes on.
        let placeholder = Regex::new(r"(\$?)\{((?i:param)\.[\w.-]+|[A-Za-z_-]+)\}").expect("the pattern is valid");
        let (mut unknown, mut parameters) = (None, Vec::new());
        let mut fill = |found: &Captures| match found[2].to_lowercase() {
            _ if !found[1].is_empty() => found[0].to_owned(),
            name if PLACEHOLDERS.contains(&name.as_str()) => format!("'\"${name}\"'"),
            _ => match found[2].split_once('.').map(|(_, name)| name.parse::<Parameter>()) {
                Some(Ok(parameter)) => {
                    let word = format!("'\"${}\"'", parameter.variable());
                    parameters.push(parameter);
                    word
                }
                _ => {
                    unknown = Some(found[0].to_owned());
                    String::new()
                }
            },
        };
        let quote = |word: &String| format!("'{}'", placeholder.replace_all(&word.replace('\'', r"'\''"), &mut fill));
        let line = words.iter().map(quote).collect::<Vec<_>>().join(" ");
        match unknown {
            None => Ok(Self { words: line, parameters }),
            Some(name) => Err(format!("there is no placeholder {name}; choose from {{{}}}", PLACEHOLDERS.join("}, {"))),
        }
    }
}

#[test]
fn only_placeholders_are_filled_in() {
    let line: CommandLine = r#"gen --cp={classpath}:lib "it's $(a) ${b}""#.parse().unwrap();
    assert_eq!(line.words, r#"'gen' '--cp='"$classpath"':lib' 'it'\''s $(a) ${b}'"#);
    assert!("gen {clas}".parse::<CommandLine>().unwrap_err().starts_with("there is no placeholder {clas}"));
    assert!("gen > log".parse::<CommandLine>().unwrap_err().starts_with("no shell reads this line"));
}
