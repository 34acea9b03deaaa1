//! How one plan differs from another, and which trials that makes stale.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Map, Value, json};
use subjects::Name;

use super::plan::{Plan, PlannedSubject, PlannedTrial};
use crate::model::ToolModel;
use crate::sandbox::Limits;
use crate::tool::FrozenTool;

/// How one plan differs from an earlier one, in words. Order, the name of a jar, and the place or the update of a
/// runtime make no difference.
#[derive(Default)]
pub(super) struct PlanDifferences {
    pub added: Vec<String>,
    pub altered: Vec<String>,
    /// How the models are reached and paid for, and which subjects share a bug. It makes no trial stale, and may differ between machines.
    pub incidental: Vec<String>,
}

impl Plan {
    pub(super) fn differences_from(&self, old: &Self) -> PlanDifferences {
        let (before, now) = (old.parts(), self.parts());
        let mut differences = PlanDifferences::default();
        for (name, value) in &now {
            match (before.get(name), value) {
                (None, _) => differences.added.push(format!("{name} is new")),
                (Some(before), _) if before == value => {}
                (Some(Value::Object(before)), Value::Object(now)) => {
                    differences.altered.push(format!("{name} has changed ({})", changed_keys(before, now)));
                }
                _ => differences.altered.push(format!("{name} has changed")),
            }
        }
        differences
            .altered
            .extend(before.keys().filter(|name| !now.contains_key(*name)).map(|name| format!("{name} is gone")));
        if self.runs != old.runs {
            let list = if self.runs > old.runs { &mut differences.added } else { &mut differences.altered };
            list.push(format!("`runs` changed from {} to {}", old.runs, self.runs));
        }
        if self.salvage != old.salvage {
            differences.altered.push(format!("`salvage` is now {}, so each suite is assessed again", self.salvage));
        }
        let services = old.services();
        for (name, now) in self.services() {
            let changed = services.get(name).map(|before| changed_keys(before, &now)).filter(|keys| !keys.is_empty());
            differences.incidental.extend(changed.map(|keys| format!("model {name} has changed ({keys})")));
        }
        if self.bugs != old.bugs {
            differences.incidental.push("the subjects' `bug`s have changed".into());
        }
        if self.max_cost != old.max_cost {
            differences.incidental.push("`max_cost` has changed".into());
        }
        match (&old.only, &self.only) {
            (before, now) if before == now => {}
            (Some(before), Some(now)) if before.is_subset(now) => {
                differences.added.push("imported trials are new".into())
            }
            _ => differences.altered.push("the imported trials have changed".into()),
        }
        differences
    }

    /// Tells whether a trial that was made under `old` counts under this plan.
    pub(super) fn keeps(&self, old: &Self) -> impl Fn(&PlannedTrial) -> bool + use<> {
        let (before, now) = (old.parts(), self.parts());
        let (same, other): (BTreeSet<String>, BTreeSet<String>) =
            now.keys().cloned().partition(|name| before.get(name) == now.get(name));
        let (runs, only) = (self.runs, self.only.clone());
        move |trial| {
            let own = [
                format!("tool {}", trial.tool.name),
                format!("subject {}", trial.subject.id()),
                format!("budget {} s", trial.budget),
            ];
            own.iter().map(String::as_str).chain(["`limits`", "`toolchain`"]).all(|part| same.contains(part))
                && !other.contains(&subject_files_part(&trial.tool.name, trial.subject.id()))
                && trial.run <= runs
                && only.as_ref().is_none_or(|only| only.contains(&trial.path()))
        }
    }

    /// What the assessment of any suite on a subject depends on, alike on all machines.
    pub(super) fn parts_behind(&self, subject: &PlannedSubject) -> [Value; 2] {
        [value(subject), value(&Limits { tokens: None, ..self.limits.clone() })]
    }

    /// Everything that is compared, by the name that messages give it.
    fn parts(&self) -> BTreeMap<String, Value> {
        let tool = |tool: &FrozenTool| {
            // Those are parts of their own, so that a new subject makes no trial stale.
            let mut fields = value(&FrozenTool { subject_files: BTreeMap::new(), ..tool.clone() });
            if let Some(ToolModel { service, .. }) = &tool.model {
                fields["model"] = json!([service.model, service.embedding_model, service.api, service.allow]);
                fields["limits.tokens"] = json!(self.limits.tokens);
            }
            fields
        };
        let settings = [
            ("`rules`", value(&self.rules)),
            ("`limits`", value(&Limits { tokens: None, ..self.limits.clone() })),
            ("`toolchain`", value(&self.toolchain)),
        ];
        let budgets = self.budgets.iter().map(|budget| (format!("budget {budget} s"), Value::Null));
        let tools = self.tools.iter().map(|each| (format!("tool {}", each.name), tool(each)));
        let subjects = self.subjects.iter().map(|subject| (format!("subject {}", subject.id()), value(subject)));
        let subject_files = self.tools.iter().flat_map(|tool| {
            tool.subject_files.iter().map(|(subject, files)| (subject_files_part(&tool.name, subject), value(files)))
        });
        settings
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .chain(budgets)
            .chain(tools)
            .chain(subjects)
            .chain(subject_files)
            .collect()
    }

    /// The settings of each model, by its key under `models`.
    fn services(&self) -> BTreeMap<&Name, Map<String, Value>> {
        let models = self.models().into_iter();
        models.filter_map(|model| Some((&model.name, json!(model.service).as_object()?.clone()))).collect()
    }
}

fn value(part: &impl Serialize) -> Value {
    let mut all = serde_json::to_value(part).expect("a plan has a JSON form");
    for place in ["", "/task/before_fix"] {
        let Some(Value::Object(fields)) = all.pointer_mut(place) else { continue };
        fields.remove("jar_names");
        for (_, runtime) in fields.iter_mut().filter(|(key, field)| *key != "env" && field.get("release").is_some()) {
            *runtime = runtime["release"].take();
        }
    }
    all
}

fn subject_files_part(tool: &Name, subject: &Name) -> String {
    format!("the suite of {tool} for {subject}")
}

fn changed_keys(before: &Map<String, Value>, now: &Map<String, Value>) -> String {
    let keys: BTreeSet<&str> = before.keys().chain(now.keys()).map(String::as_str).collect();
    keys.into_iter().filter(|&key| before.get(key) != now.get(key)).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tools `a` and `b`, subject `S`, budgets of 10 and 20 s, and two runs, after an edit of its JSON.
    fn plan(edit: impl FnOnce(&mut Value)) -> Plan {
        let tool = |name| {
            json!({
                "name": name, "files": {"name": "tool.zip", "sha256": "00"}, "classpath": [], "env": {}, "jdk_at": [],
                "mounts": [], "language": "java", "jdk": {"release": 17, "version": "17.0.1", "home": "/jdk"},
            })
        };
        let mut plan =
            json!(Plan::new(Default::default(), vec![10, 20], 2, Default::default(), Vec::new(), Vec::new()));
        plan["tools"] = json!([tool("a"), tool("b")]);
        plan["tools"][1]["model"] = json!({"name": "m", "service": {"url": "http://h", "model": "x"}});
        plan["subjects"] = json!([{"id": "S", "class": "p.S"}]);
        edit(&mut plan);
        serde_json::from_value(plan).unwrap()
    }

    /// What is added, what is altered, and how many of the eight old trials still count.
    fn change(edit: impl FnOnce(&mut Value)) -> (String, String, usize) {
        let (old, new) = (plan(|_| {}), plan(edit));
        let PlanDifferences { added, altered, .. } = new.differences_from(&old);
        (added.join("; "), altered.join("; "), old.trials().into_iter().filter(new.keeps(&old)).count())
    }

    #[test]
    fn a_variable_named_release_hides_no_other() {
        let with = |mode: &str| plan(|plan| plan["tools"][0]["env"] = json!({"release": "1", "MODE": mode}));
        assert_eq!(with("a").differences_from(&with("b")).altered, ["tool a has changed (env)"]);
    }

    #[test]
    fn order_and_the_place_or_update_of_a_jdk_change_nothing() {
        let edit = |plan: &mut Value| {
            plan["tools"].as_array_mut().unwrap().reverse();
            plan["tools"][0]["jdk"] = json!({"release": 17, "version": "17.0.9", "home": "/other"});
            plan["tools"][0]["jar_names"] = json!({"0.jar": "mockito.jar"});
        };
        assert_eq!(change(edit), (String::new(), String::new(), 8));
    }

    #[test]
    fn a_round_can_grow_without_losing_a_trial() {
        let (added, altered, kept) = change(|plan| (plan["runs"], plan["budgets"]) = (json!(3), json!([10, 20, 30])));
        assert_eq!((&*added, &*altered, kept), ("budget 30 s is new; `runs` changed from 2 to 3", "", 8));
    }

    #[test]
    fn a_change_makes_only_the_trials_stale_that_it_touches() {
        let altered = |edit: fn(&mut Value)| {
            let (_, altered, kept) = change(edit);
            format!("{altered}: {kept}")
        };
        assert_eq!(altered(|plan| plan["tools"][1]["env"] = json!({"A": "1"})), "tool b has changed (env): 4");
        assert_eq!(altered(|plan| plan["tools"][1]["jdk"]["release"] = json!(8)), "tool b has changed (jdk): 4");
        assert_eq!(altered(|plan| plan["budgets"] = json!([20])), "budget 10 s is gone: 4");
        assert_eq!(altered(|plan| plan["runs"] = json!(1)), "`runs` changed from 2 to 1: 4");
        assert_eq!(altered(|plan| plan["subjects"][0]["class"] = json!("p.T")), "subject S has changed (class): 0");
        assert_eq!(altered(|plan| plan["limits"]["test"] = json!("5s")), "`limits` has changed (test): 0");
    }

    #[test]
    fn only_another_model_or_token_limit_makes_a_models_trials_stale() {
        let reached_otherwise = |plan: &mut Value| {
            plan["tools"][1]["model"]["service"] = json!({"url": "http://other", "model": "x", "key_env": "KEY"});
            plan["max_cost"] = json!(5);
        };
        assert_eq!(change(reached_otherwise), (String::new(), String::new(), 8));
        let incidental = plan(reached_otherwise).differences_from(&plan(|_| {})).incidental;
        assert_eq!(incidental, ["model m has changed (key_env, url)", "`max_cost` has changed"]);
        let (_, altered, kept) = change(|plan| plan["tools"][1]["model"]["service"]["model"] = json!("y"));
        assert_eq!((&*altered, kept), ("tool b has changed (model)", 4));
        let (_, altered, kept) = change(|plan| plan["limits"]["tokens"] = json!("100"));
        assert_eq!((&*altered, kept), ("tool b has changed (limits.tokens)", 4));
    }

    #[test]
    fn a_tools_files_for_one_subject_concern_only_its_trials_there() {
        let with = |checksums: &[(&str, &str)]| {
            plan(|plan| {
                plan["subjects"] = checksums.iter().map(|(id, _)| json!({"id": id, "class": "p.S"})).collect();
                for (id, checksum) in checksums {
                    plan["tools"][0]["subject_files"][id] = json!([{"name": "tests.zip", "sha256": checksum}]);
                }
            })
        };
        let (old, new) = (with(&[("S", "1"), ("T", "2")]), with(&[("S", "1"), ("T", "3"), ("U", "4")]));
        assert_eq!(new.differences_from(&old).altered, ["the suite of a for T has changed"]);
        assert_eq!(old.trials().into_iter().filter(new.keeps(&old)).count(), 12);
    }

    #[test]
    fn other_scoring_rules_keep_every_trial() {
        let (_, altered, kept) = change(|plan| plan["rules"]["mutants"] = json!(1));
        assert_eq!((&*altered, kept), ("`rules` has changed (mutants)", 8));
    }
}
