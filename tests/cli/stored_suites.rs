//! Suites that were made elsewhere: samples, libraries and salvage.

use serde_json::json;

use crate::support::{ADDS, Desk, TILL, assert_has, counts, items, maven_classpath, score};

fn class(name: &str, members: &str) -> String {
    format!(
        "import shop.*;\nimport org.junit.*;\nimport static org.junit.Assert.*;\npublic class {name} {{\n{members}\n}}\n"
    )
}

fn stored_round(desk: &Desk, entry: &str, more: &str) {
    desk.write(
        "round.yaml",
        format!("subjects: [\"{TILL}\"]\ntools:\n- {{name: s, builtin: replay, path: suites{entry}}}\n{more}"),
    );
}

#[test]
fn each_sample_is_a_run_and_a_missing_one_is_named() {
    let desk = Desk::new();
    desk.write("suites/Till/1/T.java", class("T", ADDS));
    desk.write("suites/Till/3/T.java", class("T", &format!("{ADDS}\n@Test public void more() {{}}")));
    stored_round(&desk, "", "");
    assert_has(&desk.fails(0, "run round.yaml --out out"), "s is missing 1 sample(s) (Till/2)");
    let tests = |run| {
        let record: serde_json::Value =
            serde_json::from_str(&desk.read(&format!("out/trials/s/Till/60s/{run}/record.json"))).unwrap();
        counts(&record["assessment"])
    };
    assert_eq!([1, 2, 3].map(tests), [[1, 0, 1, 0, 4, 2], [0; 6], [1, 0, 2, 0, 4, 2]]);
    assert_has(&desk.fails(0, "score out"), "no sample is stored for 1 trial");

    desk.write("flat/Till/1.md", class("T", ADDS)).write("flat/Till/2.md", class("T", ADDS));
    desk.write("round.yaml", desk.read("round.yaml").replace("path: suites", "path: flat"));
    assert_has(&desk.fails(0, "run round.yaml --dry-run"), "is taken as one suite");
    assert_has(&desk.fails(0, "measure -s TILL -t flat"), "which only salvage reads");
}

#[test]
fn libraries_come_by_their_coordinates_or_from_a_folder_of_jars() {
    const ASSERTJ: &str = "org.assertj:assertj-core:3.27.3";
    let desk = Desk::new();
    let test = "@Test public void adds() { Till t = new Till(); t.add(5); org.assertj.core.api.Assertions.assertThat(t.total()).isEqualTo(5); }";
    desk.write("suites/T.java", class("T", test));
    let measure = |more: &str| counts(&desk.json(&format!("measure -s TILL -t suites {more}")));
    assert_eq!(measure(&format!("--library {ASSERTJ}")), [1, 0, 1, 0, 4, 2]);
    for (index, jar) in maven_classpath(&desk, &[ASSERTJ]).split(':').enumerate() {
        desk.write(&format!("lib/{index}.jar"), std::fs::read(jar).unwrap());
    }
    assert_eq!(measure("--classpath lib/*"), [1, 0, 1, 0, 4, 2]);

    stored_round(
        &desk,
        &format!(", libraries: [\"{ASSERTJ}\"]"),
        "- {name: j, builtin: replay, path: suites, classpath: [lib/*]}",
    );
    let board = desk.json("run round.yaml --out out");
    assert!(score(&board, "s") > 0.0 && score(&board, "s") == score(&board, "j"), "{board}");
    let plan: serde_json::Value = serde_json::from_str(&desk.read("out/plan.json")).unwrap();
    let pinned: Vec<_> = items(&plan["tools"][0]["libraries"]["jars"]).iter().map(|jar| jar["name"].clone()).collect();
    assert_eq!(pinned, ["assertj-core-3.27.3.jar", "byte-buddy-1.15.11.jar"]);

    stored_round(&desk, ", libraries: [\"org.mockito:mockito-core:5.20.0\"]", "jdk: 8");
    assert_has(&desk.fails(2, "run round.yaml --out old"), "mockito-core-5.20.0.jar needs JDK 11");
}

#[test]
fn salvage_is_asked_for_recorded_and_compared() {
    let desk = Desk::new();
    let typo = "@Test public void typo() { new Till().sum(); }";
    desk.write(
        "suites/answer.java",
        format!("Here you are:\r\n```java\r\n{}```\r\n", class("T", &format!("{ADDS}\n{typo}"))),
    );
    desk.write("suites/Hopeless.java", class("Hopeless", typo)).tool("sound", "", "win");
    let round = |more: &str| stored_round(&desk, "", &format!("- {{path: sound}}\nbudgets: [60]\nruns: 1\n{more}"));
    round("");
    let plain = desk.json("run round.yaml --out out");
    assert_eq!((counts(&desk.record("s")["assessment"]), plain.get("salvage")), ([2, 2, 3, 0, 0, 0], None));

    round("salvage: true");
    assert_has(&desk.fails(2, "run round.yaml --out out"), "`salvage` is now true");
    let board = desk.json("run round.yaml --out out --update");
    let assessed = &desk.record("s")["assessment"];
    assert_eq!([counts(assessed), counts(&assessed["salvage"]["before"])], [[2, 1, 2, 0, 4, 2], [2, 2, 3, 0, 0, 0]]);
    let effect = &board["salvage"][1];
    assert_eq!(
        (&effect["score_before"], &effect["score_after"]),
        (&json!(score(&plain, "s")), &json!(score(&board, "s")))
    );
    assert_eq!(
        (&effect["unfenced"], &effect["dropped_methods"], &board["salvage"][0]["changed_trials"]),
        (&json!(1), &json!(1), &json!(0))
    );
    assert_eq!(desk.json("score out --before-salvage")["tools"], plain["tools"]);
    assert_has(&desk.joust("score out"), "SALVAGED: 1 trial is");
    assert_eq!(desk.read(&format!("{}/suite/answer.java", desk.trial("s"))), desk.read("suites/answer.java"));
    desk.joust("verify out");

    let measured = desk.joust("measure -s TILL -t suites --salvage --jdk 8");
    assert_has(&measured, "T.java: dropped the method typo (line 6: cannot find symbol");
    assert_has(&measured, "Hopeless.java: gave up (no test would be left");
    let checked =
        desk.command("check suites -s TILL --salvage --command").arg("cp answer.java {out}").output().unwrap();
    assert_has(&String::from_utf8_lossy(&checked.stdout), "Salvage took 2 step(s)");
}

#[test]
fn answers_and_sources_are_read_in_their_encodings() {
    let desk = Desk::new();
    let source = b"package shop; public class S { public static char sign() { return '\xe9'; } }";
    desk.write("src/shop/S.java", source)
        .write("s.yaml", "id: S\nclass: shop.S\nfixed: {sources: src}\nencoding: Cp1252");
    let answer =
        "\u{feff}```java\npublic class T { @org.junit.Test public void a() { assert shop.S.sign() == 'é'; } }\n```";
    desk.write("answers/wide.md", Vec::from_iter(answer.encode_utf16().flat_map(u16::to_le_bytes)));
    desk.write("answers/garbled.md", b"\xe9 @Test").tool("spy", "", "cat $src/shop/S.java >&2");
    let tools = "[{name: t, builtin: replay, path: answers}, {path: spy}]";
    desk.write("round.yaml", format!("budgets: [10]\nruns: 1\nsalvage: true\nsubjects: [s.yaml]\ntools: {tools}"));
    assert_has(
        &desk.fails(0, "run round.yaml --out out"),
        "t's garbled.md for S is not salvaged: it is not text in UTF-8",
    );
    assert_eq!(score(&desk.json("score out"), "t"), 1.0 + 4.0);
    desk.joust("report out --out r.html");
    desk.joust("export out --out e --tools t");
    for file in ["out/trials/spy/S/10s/1/tool.log", "r.html", "e/formats/t/S/10s/1/mutation-report.json"] {
        assert_has(&desk.read(file), "é");
    }
}
