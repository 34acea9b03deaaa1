//! A tool that is only a command line with placeholders.

use std::collections::BTreeMap;
use std::str::FromStr;

use regex_lite::{Captures, Regex};

use super::variant::Parameter;
use crate::model::Api;

/// Each is a variable of `runtool-protocol.sh`.
const PLACEHOLDERS: [&str; 6] = ["class", "classpath", "sources", "budget", "seed", "out"];

/// A value is never split, and never read as code.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandLine {
    /// Its words, quoted for bash, for a model of OpenAI's API and of Anthropic's.
    words: [String; 2],
    /// Those that it uses, as in `{param.depth}`.
    pub parameters: Vec<Parameter>,
    /// Whether it has one of the placeholders of a model.
    pub needs_model: bool,
}

subjects::deserialize_by_parsing!(CommandLine);

impl CommandLine {
    pub(super) fn script(&self, api: Api) -> String {
        include_str!("../../tools/command.sh").replace("COMMAND", &self.words[usize::from(api == Api::Anthropic)])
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
        let (mut unknown, mut parameters, mut needs_model) = (None, Vec::new(), false);
        let of_model = |api: Api| BTreeMap::from(api.placeholders());
        let mut fill = |found: &Captures, api| match found[2].to_lowercase() {
            _ if !found[1].is_empty() => found[0].to_owned(),
            name if PLACEHOLDERS.contains(&name.as_str()) => format!("'\"${name}\"'"),
            name if name == "prompt" => "'\"$JOUST_PROMPT\"'".into(),
            name if of_model(api).contains_key(name.as_str()) => {
                needs_model = true;
                format!("'\"${}\"'", of_model(api)[name.as_str()])
            }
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
        let words = [Api::OpenAi, Api::Anthropic].map(|api| {
            let quote = |word: &String| {
                format!(
                    "'{}'",
                    placeholder.replace_all(&word.replace('\'', r"'\''"), |found: &Captures| fill(found, api))
                )
            };
            words.iter().map(quote).collect::<Vec<_>>().join(" ")
        });
        match unknown {
            None => Ok(Self { words, parameters, needs_model }),
            Some(name) => {
                let known: Vec<&str> =
                    PLACEHOLDERS.into_iter().chain(["prompt"]).chain(of_model(Api::OpenAi).into_keys()).collect();
                Err(format!("there is no placeholder {name}; choose from {{{}}}", known.join("}, {")))
            }
        }
    }
}

#[test]
fn only_placeholders_are_filled_in() {
    let line: CommandLine = r#"gen --cp={classpath}:lib "it's $(a) ${b}""#.parse().unwrap();
    assert_eq!(line.words[0], r#"'gen' '--cp='"$classpath"':lib' 'it'\''s $(a) ${b}'"#);
    let with_model: CommandLine = "gen {model_url}/chat".parse().unwrap();
    assert_eq!(with_model.words, [r#"'gen' ''"$OPENAI_BASE_URL"'/chat'"#, r#"'gen' ''"$ANTHROPIC_BASE_URL"'/chat'"#]);
    assert!(with_model.needs_model && !line.needs_model);
    assert!("gen {clas}".parse::<CommandLine>().unwrap_err().starts_with("there is no placeholder {clas}"));
    assert!("gen > log".parse::<CommandLine>().unwrap_err().starts_with("no shell reads this line"));
}
