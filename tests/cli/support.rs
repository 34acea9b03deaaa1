//! A folder to work in, and ways to run joust there.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;
use tempfile::TempDir;

pub const JOUST: &str = env!("CARGO_BIN_EXE_joust");
pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/fixtures");
pub const TILL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/fixtures/till.yaml");

/// A test that covers 4 of the till's lines, and kills 2 of its mutants.
pub const ADDS: &str = "@Test public void adds() { Till t = new Till(); t.add(5); assertEquals(5, t.total()); }";

/// joust finds it in `MODEL_KEY`.
pub const KEY: &str = "sk-test-4f9a1c77e02b6d35";

pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn script(&self, name: &str, text: &str) -> &Self {
        fs::set_permissions(self.write(name, text).path(name), Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes `tests/NAME.java` with the usual imports.
    pub fn source(&self, name: &str, declarations: &str) -> &Self {
        let imports = "import shop.*; import java.util.*; import org.junit.*; import org.junit.runner.*; \
                       import org.junit.runners.*; import static org.junit.Assert.*;";
        self.write(&format!("tests/{name}.java"), format!("{imports}\n{declarations}\n"))
    }

    /// Writes a test class whose methods run by name.
    pub fn class(&self, name: &str, members: &str) -> &Self {
        self.source(
            name,
            &format!("@FixMethodOrder(MethodSorters.NAME_ASCENDING) public class {name} {{\n{members}\n}}"),
        )
    }

    /// Writes the subject `s.yaml`, whose class is `shop.S`.
    pub fn subject(&self, members: &str) -> &Self {
        self.write(
            "src/shop/S.java",
            format!("package shop;\nimport java.util.*;\npublic class S {{\n{members}\n}}\n"),
        );
        self.write("s.yaml", "id: S\nclass: shop.S\nfixed: {sources: src}\n")
    }

    /// Writes a tool that runs `generate` for its class. `win` writes the suite that earns 11 points on the till.
    pub fn tool(&self, name: &str, prepare: &str, generate: &str) -> &Self {
        self.write(&format!("{name}/TillTest.java"), fs::read(Path::new(FIXTURES).join("TillTest.java")).unwrap());
        let script = format!(
            "#!/bin/bash\nwin() {{ cp TillTest.java temp/testcases; }}\n\
             read -r _; read -r src; read -r bin; read -r n; for ((; n > 0; n--)); do read -r _; done; read -r _\n\
             {prepare}\necho READY; read -r budget; read -r class\n{generate}\necho READY\n"
        );
        self.script(&format!("{name}/runtool"), &script)
    }

    /// Writes `round.yaml` for the till, with one run.
    pub fn round(&self, budget: u64, tools: &[&str], more: &str) -> &Self {
        let tools: Vec<String> = tools.iter().map(|name| format!("  - {{name: {name}, path: {name}}}\n")).collect();
        self.write(
            "round.yaml",
            format!("budgets: [{budget}]\nruns: 1\nsubjects: [\"{TILL}\"]\ntools:\n{}{more}\n", tools.concat()),
        )
    }

    /// Like [`Self::tool`]. `ask` runs `fixtures/ask.py`.
    pub fn model_tool(&self, name: &str, generate: &str) -> &Self {
        self.write(&format!("{name}/ask.py"), fs::read(Path::new(FIXTURES).join("ask.py")).unwrap());
        self.tool(name, r#"ask() { /usr/bin/python3 ask.py "$@"; }"#, generate)
    }

    /// Like [`Self::round`], with the model `m` for each tool. A token in costs 1, and one out 2.
    pub fn model_round(&self, budget: u64, tools: &[&str], url: &str, more: &str) -> &Self {
        let entries = self.round(budget, tools, "").read("round.yaml").replace("}\n", ", model: m}\n");
        let model =
            format!("url: '{url}', model: real, key_env: MODEL_KEY, price: {{input: 1000000, output: 2000000}}");
        self.write("round.yaml", format!("{entries}models:\n  m: {{{model}}}\n{more}\n"))
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(JOUST);
        command.args(arguments.split(' ').map(|word| if word == "TILL" { TILL } else { word })).current_dir(&self.0);
        command.env("MODEL_KEY", KEY).env("NO_PROXY", "127.0.0.1").env("JOUST_PAUSE_DIVISOR", "4");
        command
    }

    /// What joust prints on stdout, when it succeeds.
    pub fn joust(&self, arguments: &str) -> String {
        String::from_utf8(self.command(arguments).assert().success().get_output().stdout.clone()).unwrap()
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.joust(&format!("{arguments} --json"))).unwrap()
    }

    /// What joust prints on stderr, when it ends with `code`.
    pub fn fails(&self, code: i32, arguments: &str) -> String {
        String::from_utf8(self.command(arguments).assert().code(code).get_output().stderr.clone()).unwrap()
    }

    pub fn measure(&self) -> Value {
        self.json("measure --subject TILL --tests tests")
    }

    /// The folder of a tool's one trial in `out`.
    pub fn trial(&self, tool: &str) -> String {
        let only_one = |folder: String| {
            let entry = fs::read_dir(self.path(&folder)).unwrap().next().unwrap().unwrap();
            format!("{folder}/{}", entry.file_name().display())
        };
        only_one(only_one(format!("out/trials/{tool}"))) + "/1"
    }

    /// The transcript of a results folder, without the times.
    pub fn measurements(&self, out: &str) -> Vec<String> {
        let untimed = |line: &str| {
            line.split(',')
                .enumerate()
                .filter(|(column, _)| !(4..7).contains(column))
                .map(|(_, cell)| cell)
                .collect::<Vec<_>>()
                .join(",")
        };
        self.read(&format!("{out}/transcript.csv")).lines().map(untimed).collect()
    }

    /// Starts joust in the background.
    pub fn start(&self, arguments: &str) -> Child {
        self.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    pub fn log(&self, tool: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(&format!("{}/tool.log", self.trial(tool)))).unwrap()).into_owned()
    }

    pub fn record(&self, tool: &str) -> Value {
        serde_json::from_str(&self.read(&format!("{}/record.json", self.trial(tool)))).unwrap()
    }
}

/// The jars of a Maven artifact and all that it needs.
pub fn maven_classpath(desk: &Desk, artifacts: &[&str]) -> String {
    let element = |artifact: &&str| {
        let [group, name, version] = artifact.split(':').collect::<Vec<_>>()[..] else { panic!("{artifact}") };
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version></dependency>"
        )
    };
    let dependencies: String = artifacts.iter().map(element).collect();
    let head = "<modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>t</artifactId><version>1</version>";
    desk.write("pom.xml", format!("<project>{head}<dependencies>{dependencies}</dependencies></project>"));
    let goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath";
    Command::new("mvn").args(["-B", "-q", goal, "-Dmdep.outputFile=cp"]).current_dir(desk.path("")).assert().success();
    desk.read("cp")
}

pub fn score(board: &Value, tool: &str) -> f64 {
    items(&board["tools"]).iter().find(|entry| entry["name"] == tool).unwrap()["score"].as_f64().unwrap()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// Test classes, uncompilable classes, tests, broken tests, covered lines and kills.
pub fn counts(measured: &Value) -> [u64; 6] {
    let paths = [
        "/tests/classes",
        "/tests/uncompilable_classes",
        "/tests/total",
        "/tests/broken",
        "/lines/covered",
        "/mutants/killed",
    ];
    paths.map(|path| measured.pointer(path).unwrap().as_u64().unwrap())
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Whether any process has this word as an argument.
pub fn running(word: &str) -> bool {
    let has_word = |bytes: Vec<u8>| bytes.split(|&byte| byte == 0).any(|argument| argument == word.as_bytes());
    fs::read_dir("/proc").unwrap().flatten().any(|entry| fs::read(entry.path().join("cmdline")).is_ok_and(has_word))
}
