//! Hands what a user has typed to the language that it is for.

use subjects::SubjectLanguage;

use super::ToolSettings;
use super::interface::Language;
use super::keys::{KeyProblem, Origin, ToolBasics, ToolKeys};

impl ToolKeys {
    /// Refuses a built-in tool or a key that is for another language.
    pub fn into_settings(self, language: &dyn Language, tool: ToolBasics) -> Result<ToolSettings, KeyProblem> {
        let name = language.name;
        if let Some(builtin) = tool.builtin.filter(|builtin| !language.builtins.contains(builtin)) {
            let own = super::all().find(|other| other.builtins.contains(&builtin)).map_or(name, |other| other.name);
            let others = language.suggested_tools;
            return Err((
                ".builtin",
                format!("it writes tests for {own}, and the subjects are in {name}; choose {others}"),
            ));
        }
        if let Some((key, of)) = self.foreign_key(name) {
            let remedy = "remove it, or choose other subjects";
            return Err((key, format!("`{}` is for {of}, and the subjects are in {name}; {remedy}", &key[1..])));
        }
        language.tool_settings(tool, self)
    }
}

impl Origin {
    /// The one that the user has chosen, or else the one that recognises it.
    pub fn language(&self, chosen: Option<SubjectLanguage>) -> &'static dyn Language {
        let recognised = || super::all().find(|language| language.recognises(self));
        chosen.map(super::of).or_else(recognised).unwrap_or(super::of(super::USUAL))
    }
}
