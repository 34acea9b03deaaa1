//! The JVM in which a build runs its tests, and how much of it a subject can have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use subjects::is_reserved_variable;

use super::outside_values::OutsideValues;
use crate::language::world::WORKDIR;
use crate::util::files;

/// Options that may have their value in the next argument.
const OF_MODULES: [&str; 3] = ["--add-opens", "--add-exports", "--add-modules"];
const KEPT: [&str; 13] = [
    "-ea",
    "-da",
    "-enableassertions",
    "-disableassertions",
    "-esa",
    "-Xss",
    "-noverify",
    "-Xverify",
    "--illegal-access",
    "--enable-native-access",
    "--sun-misc-unsafe-memory-access",
    "-XX:+EnableDynamicAgentLoading",
    "-XX:-OmitStackTraceInFastThrow",
];
/// These change only how fast a JVM is, or what it prints.
const WITHOUT_EFFECT: [&str; 9] =
    ["-Xms", "-Xshare", "-server", "-verbose", "-Xlog", "-XX:+HeapDump", "-XX:HeapDump", "-XX:Tiered", "-XX:+Tiered"];
/// joust measures coverage itself, and gives Mockito its agent.
const NEEDLESS_AGENTS: [&str; 3] = ["jacoco", "mockito", "byte-buddy-agent"];

#[derive(Clone, Default, Deserialize)]
pub(super) struct TestJvm {
    pub arguments: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub is_per_class: bool,
    /// The jars of the agents that `arguments` name.
    #[serde(skip)]
    pub agents: Vec<PathBuf>,
    /// In words, and without values, which may be secrets.
    pub not_carried_over: Vec<String>,
}

impl TestJvm {
    /// Keeps what suits a sandbox, and holds no secret. Paths within the module's folder move to the working directory.
    pub fn portable(&self, module: &str, folder: &Path, outside: &OutsideValues) -> Self {
        let mut kept = Self { arguments: Vec::new(), env: BTreeMap::new(), ..self.clone() };
        let portable_value = |name: &str, value: &str| {
            let value = value.replace(&*folder.to_string_lossy(), WORKDIR);
            let path = value.trim_start_matches("file:");
            // One such as `/api` is no file's.
            let top = Path::new(path).iter().take(2).collect::<PathBuf>();
            if path.starts_with('/')
                && !path.contains(WORKDIR)
                && top.parent().is_some()
                && top.exists()
                && !path.starts_with("/dev/")
            {
                Err(format!("{name}, which is a path outside the module"))
            } else if value.contains("${") || value.contains("@{") {
                Err(format!("{name}, whose value is known only while the tests run"))
            } else if !outside.allows(module, name, &value.replace(WORKDIR, "")) {
                Err(format!("{name}, which may be a secret"))
            } else {
                Ok(value)
            }
        };
        let mut rest = self.arguments.iter().map(String::as_str);
        while let Some(argument) = rest.next() {
            let (option, value) =
                argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value)));
            let starts_with_any = |starts: &[&str]| starts.iter().any(|start| option.starts_with(start));
            let with_value = |option: &str, name| {
                value.map_or(Ok(option.to_owned()), |value| {
                    portable_value(name, value).map(|value| format!("{option}={value}"))
                })
            };
            let outcome = if OF_MODULES.contains(&option) {
                Ok(for_class_path(option, value.or_else(|| rest.next()).unwrap_or_default()))
            } else if option == "-Djava.io.tmpdir" {
                Err("java.io.tmpdir, since each run has a /tmp of its own".to_owned())
            } else if let Some(name) = option.strip_prefix("-D") {
                with_value(option, name).map(|it| vec![it]).map_err(|what| format!("the property {what}"))
            } else if let Some(jar) = option.strip_prefix("-javaagent:").map(|jar| folder.join(jar)) {
                let name = jar.file_name().unwrap_or_default().to_string_lossy().into_owned();
                match with_value(&format!("-javaagent:{{jar:{name}}}"), &name) {
                    _ if NEEDLESS_AGENTS.iter().any(|it| name.contains(it)) => continue,
                    Ok(argument) if files::open_zip(&jar).is_ok() => {
                        kept.agents.push(jar);
                        Ok(vec![argument])
                    }
                    _ => Err(format!("the agent {name}")),
                }
            } else if starts_with_any(&KEPT) {
                Ok(vec![argument.to_owned()])
            } else if starts_with_any(&WITHOUT_EFFECT) || !option.starts_with('-') {
                continue;
            } else if option.starts_with("-Xmx") {
                Err(format!("{option}, since `limits.memory` decides"))
            } else {
                Err(format!("the JVM's option {}", option.split('/').next().unwrap_or_default()))
            };
            match outcome {
                Ok(arguments) => kept.arguments.extend(arguments),
                Err(what) => kept.not_carried_over.push(what),
            }
        }
        for (name, value) in &self.env {
            match portable_value(name, value) {
                _ if name != "TZ" && is_reserved_variable(name) => {
                    kept.not_carried_over.push(format!("the variable {name}"))
                }
                Ok(value) => drop(kept.env.insert(name.clone(), value)),
                Err(what) => kept.not_carried_over.push(format!("the variable {what}")),
            }
        }
        kept
    }
}

/// A project's modules run on the class path, so only the JDK's are left to name.
fn for_class_path(option: &str, value: &str) -> Vec<String> {
    let is_of_jdk = |name: &&str| name.starts_with("java.") || name.starts_with("jdk.");
    match value.split_once('=') {
        Some((package, _)) => {
            [package].into_iter().filter(is_of_jdk).map(|it| format!("{option}={it}=ALL-UNNAMED")).collect()
        }
        None => value.split(',').filter(is_of_jdk).map(|module| format!("{option}={module}")).collect(),
    }
}

#[test]
fn each_argument_is_kept_needless_or_named() {
    let given = "-Xmx2g --add-opens java.base/java.lang=own --add-exports=own/p=junit -javaagent:/a.jar -Dmode=a/b -Xss2m \
                 -Dbasedir=/usr/shop -Dunset=${none} --add-modules own,jdk.httpserver -javaagent:/jacoco.jar=a -Xms1g \
                 -Dbeside=/usr/other -Droute=/api/1 -XX:+Odd -Djava.io.tmpdir=/usr/shop/target";
    let jvm = TestJvm { arguments: given.split(' ').map(str::to_owned).collect(), ..TestJvm::default() };
    let kept = jvm.portable("m", Path::new("/usr/shop"), &OutsideValues::default());
    assert_eq!(
        kept.arguments.join(" "),
        "--add-opens=java.base/java.lang=ALL-UNNAMED -Dmode=a/b -Xss2m -Dbasedir={workdir} --add-modules=jdk.httpserver \
         -Droute=/api/1"
    );
    assert_eq!(kept.not_carried_over.len(), 6);
    let named = ["-Xmx2g", "agent a.jar", "property unset", "property beside", "-XX:+Odd", "tmpdir"];
    assert!(kept.not_carried_over.iter().zip(named).all(|(text, name)| text.contains(name)));
}
