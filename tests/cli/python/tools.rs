//! The tools that write pytest files.

use super::{WHOLE, fare_desk, record, round};
use crate::fake_service::{FakeService, says};
use crate::support::{assert_has, counts, score};

#[test]
fn pynguin_and_the_ghostwriter_test_a_module() {
    let desk = fare_desk();
    desk.write("fixed/shop/fare.py", desk.read("fixed/shop/fare.py").replace("(age)", "(age: int) -> int"));
    round(&desk, 20, "{builtin: pynguin}, {builtin: ghostwriter}", "");
    desk.joust("run round.yaml --out out");
    for tool in ["pynguin", "ghostwriter"] {
        let [_, uncompilable, _, broken, lines, _] = counts(&record(&desk, tool, 20)["assessment"]);
        assert_eq!([uncompilable, broken, lines], [0, 0, 4], "{tool}");
    }
}

#[test]
fn llm_sends_failures_back_and_can_be_replayed() {
    let service = FakeService::start(|request| match request.body["messages"].as_array().unwrap().len() {
        1 => says(request, "```python\nfrom shop.fare import fare\ndef test_free():\n    assert fare(1) == 0\n```"),
        _ if request.last_message().contains("cannot be parsed") => says(request, WHOLE),
        _ => says(request, &format!("Sorry!\n```python\n{WHOLE}def test_cut():\n    assert fare(")),
    });
    let desk = fare_desk();
    round(&desk, 120, "{builtin: llm, model: m}", &format!("models: {{m: {{url: '{}', model: real}}}}", service.url()));
    assert_eq!(score(&desk.json("run round.yaml --out out"), "llm"), 11.0);

    let [task, repair, _] = &service.requests()[..] else { panic!("not three requests") };
    let (words, source) = task.last_message().split_once("```python\n").unwrap();
    assert_has(include_str!("../../../docs/models.md"), words.split_once("\nUse Python").unwrap().0);
    assert_has(source, "if age < 12:");
    assert_has(repair.last_message(), "test_free fails: assert 5 == 0");
    assert_eq!(record(&desk, "llm", 120)["generation"]["model"]["requests"], 3);

    desk.joust("run round.yaml --out again --replay-models out");
    assert_eq!((desk.measurements("again"), service.requests().len()), (desk.measurements("out"), 3));
}

#[test]
fn a_plug_in_of_the_2024_competition_runs_with_its_own_dependencies() {
    let desk = fare_desk();
    let project = r#"
[tool.poetry.dependencies]
python = "^3.11"
python-tool-competition-2024 = "^0.1.0"
tomli-w = "^1.2"
[tool.poetry.plugins."python_tool_competition_2024.test_generators"]
mine = "mine.generator:Mine"
"#;
    let generator = format!(
        "import pkg_resources, tomli_w\nfrom python_tool_competition_2024.generators import TestGenerator\n\
         from python_tool_competition_2024.generation_results import TestGenerationSuccess\n\
         class Mine(TestGenerator):\n    def build_test(self, info):\n\
         \x20       assert info.module_name == 'shop.fare' and 'age' in info.absolute_path.read_text()\n\
         \x20       return TestGenerationSuccess('import tomli_w\\n' + {WHOLE:?})"
    );
    desk.write("mine/pyproject.toml", project).write("mine/mine/__init__.py", "");
    desk.write("mine/mine/generator.py", generator);
    round(&desk, 60, "{name: mine, builtin: plugin2024, path: mine}", "");
    assert_eq!(score(&desk.json("run round.yaml --out out"), "mine"), 11.0);
}

#[test]
fn a_tool_s_requirements_do_not_reach_its_tests() {
    let desk = fare_desk();
    let write = "import pathlib, sys, tomli_w\n\
                 pathlib.Path(sys.argv[1], 'test_a.py').write_text('import tomli_w\\ndef test_a(): pass')";
    desk.write("tool/write.py", write);
    let tool = "path: tool, command: 'python3 write.py {out}', requirements: [tomli-w==1.2.0]";
    round(&desk, 60, &format!("{{name: a, {tool}}}, {{name: b, {tool}, test_requirements: [tomli-w==1.2.0]}}"), "");
    desk.joust("run round.yaml --out out");
    assert_eq!(["a", "b"].map(|tool| counts(&record(&desk, tool, 60)["assessment"])[1]), [1, 0]);
}

#[test]
fn each_new_wrapper_passes_the_check() {
    let desk = fare_desk();
    for kind in ["shell", "python"] {
        desk.joust(&format!("init {kind} --wrapper {kind} --language python"));
        desk.joust(&format!("check {kind} --language python"));
    }
}
