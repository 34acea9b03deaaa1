//! The task `extend`, in both languages.

use std::fs;

use serde_json::{Value, json};

use crate::fake_service::{FakeService, says};
use crate::projects::market;
use crate::support::{Desk, assert_has, items, score};

/// What a tool's one trial adds of lines, branches and kills, each with what the project's tests miss.
fn gain(assessed: &Value) -> [[u64; 2]; 3] {
    ["lines", "branches", "mutants"]
        .map(|kind| ["covered", "total"].map(|part| assessed["gain"][kind][part].as_u64().unwrap()))
}

/// Runs the tools under `extend`, and checks each gain against what `combine` says of the same suite beside the developers'.
fn extended(desk: &Desk, subject: &str, tools: &str) -> Value {
    let round = format!("budgets: [60]\nruns: 1\nsubjects: [{subject}]\ntools: [{{builtin: developers}}, {tools}]\n");
    let board = desk.write("round.yaml", format!("task: extend\n{round}")).json("run round.yaml --out out");
    assert_eq!((score(&board, "developers"), fs::read_dir(desk.path("out/existing")).unwrap().count()), (0.0, 1));
    assert_eq!(desk.json("verify out --all")["differences"], json!([]));
    assert_eq!(desk.json("score out/transcript.csv")["tools"], board["tools"]);

    desk.write("usual.yaml", round).joust("run usual.yaml --out usual");
    let combined = desk.json("combine usual --tools developers,plain");
    let alone = &items(&combined["subjects"][0]["tools"]).iter().find(|it| it["name"] == "plain").unwrap()["alone"];
    let added = gain(&desk.record("plain")["assessment"]).map(|[count, _]| count);
    assert_eq!(json!(added), json!([alone["lines"], alone["branches"], alone["mutants"]]));
    assert!(added[2] > 0);
    board
}

#[test]
fn a_java_suite_scores_what_it_adds_and_may_use_the_projects_helpers() {
    let desk = market();
    let source = "market/shop/src/main/java/shop/Discount.java";
    let text = desk.read(source);
    let (start, _) = text.rsplit_once('}').unwrap();
    desk.write(
        source,
        format!("{start}    public static int tip(int cents) {{\n        return cents > 9 ? 1 : 0;\n    }}\n}}\n"),
    );
    let helper = "package shop; class Tips { static int large() { return org.apache.commons.lang.math.NumberUtils.toInt(\"10\"); } }";
    desk.write("market/shop/src/test/java/shop/Tips.java", helper);
    desk.joust("subjects project market/shop --class Discount --out made");
    let class = |name: &str, members: &str| format!("package shop;\npublic class {name} {{\n{members}\n}}\n");
    let test = |name: &str, argument: &str, tip| {
        format!(
            "@org.junit.Test public void {name}() {{ org.junit.Assert.assertEquals({tip}, Discount.tip({argument})); }}"
        )
    };
    desk.write("plain/MoreTest.java", class("MoreTest", &test("small", "1", 0)));
    // It has the name of one of the project's classes.
    let with_helper =
        [test("large", "Tips.large()", 1), test("nine", "9", 0), "@org.junit.Test public void idle() {}".into()];
    desk.write("helped/own/shop/DiscountTest.java", class("DiscountTest", &with_helper.join("\n")));
    let copy = "cp -r own/shop temp/testcases; cp $JOUST_PROJECT_TESTS/shop/BasketTest.java temp/testcases/shop; cat $JOUST_PROMPT >&2; joust-test >&2";
    desk.tool("helped", "", &format!("{copy}; javap -cp $JOUST_PROJECT_CLASSPATH shop.Tips >&2"));

    let board = extended(&desk, "made/Discount.yaml", "{builtin: replay, name: plain, path: plain}, {path: helped}");
    // The constructor stays missed, and so does a mutant of the old method.
    assert_eq!(gain(&desk.record("helped")["assessment"]), [[1, 2], [2, 2], [2, 3]]);
    assert!((score(&board, "helped") - (1.0 / 2.0 + 2.0 + 4.0 * 2.0 / 3.0)).abs() < 1e-9);
    ["tests are under /subject/tests.", "tests pass.", "static int large()"]
        .iter()
        .for_each(|part| assert_has(&desk.log("helped"), part));
    let details: Value = serde_json::from_str(&desk.read(&format!("{}/details.json", desk.trial("helped")))).unwrap();
    assert_has(&details["warnings"].to_string(), "shop/BasketTest.java is one of the project's own tests");
    let brought =
        |it: &Value| it["test"].as_str().is_some_and(|test| test.ends_with("#large") || test.ends_with("#nine"));
    assert!(items(&details["gain"]["added"]).iter().all(brought), "{details}");

    let small = desk.json("minimize --task extend --subject made/Discount.yaml --tests helped/own --out small");
    assert_eq!((gain(&small["after"]), &small["after"]["tests"]["total"]), (gain(&small["before"]), &json!(2)));
    assert!(!desk.read("small/shop/DiscountTest.java").contains("idle"));
}

#[test]
fn a_python_suite_scores_what_it_adds_and_may_use_the_projects_fixtures() {
    let desk = crate::python::projects::project();
    desk.joust("subjects project p --class shop.fare --out made");
    let subject = fs::read_dir(desk.path("made"))
        .unwrap()
        .flatten()
        .find(|it| it.path().extension().is_some_and(|end| end == "yaml"));
    let subject = format!("made/{}", subject.unwrap().file_name().display());
    desk.write("plain/test_edge.py", "from shop.fare import fare\ndef test_edge(): assert fare(12) == 10");
    let helped = "from shop.fare import fare\ndef test_edges(age, mocker): assert [fare(age + 8), fare(age + 9)] == [5, 10]\ndef test_idle(): pass\n";
    desk.write("helped/tests/check_edges.py", helped);
    let board = extended(
        &desk,
        &subject,
        "{builtin: replay, name: plain, path: plain}, {builtin: replay, name: helped, path: helped}",
    );
    assert!(score(&board, "helped") > score(&board, "plain"), "{}", desk.record("helped"));
    assert_has(&board["warnings"].to_string(), "(1 of 4 do not)");
    assert_has(
        &desk.joust(&format!("measure --task extend --subject {subject} --tests helped")),
        "by tests/check_edges.py#test_edges",
    );
    desk.joust(&format!("minimize --task extend --subject {subject} --tests helped --out small"));
    assert!(!desk.read("small/tests/check_edges.py").contains("idle"));

    let service = FakeService::start(|request| {
        says(request, "```python\nfrom shop.fare import fare\ndef test_a(): assert fare(12) == 10\n```")
    });
    let model = format!("models: {{m: {{url: '{}', model: real, key_env: MODEL_KEY}}}}", service.url());
    desk.write(
        "llm.yaml",
        format!(
            "task: extend\nbudgets: [60]\nruns: 1\nsubjects: [{subject}]\ntools: [{{builtin: llm, model: m}}]\n{model}"
        ),
    );
    assert_eq!(score(&desk.json("run llm.yaml --out asked"), "llm"), score(&board, "plain"));
    let (requests, manual) = (service.requests(), include_str!("../../docs/extend.md"));
    let (words, rest) = requests[0].last_message().split_once("\nUse Python").unwrap();
    assert_has(manual, words);
    assert_has(rest, "def test_child(age, mocker)");
    assert_has(manual, include_str!("../../templates/prompts/extend.md"));
}
