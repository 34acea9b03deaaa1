//! Subjects of Maven and Gradle projects and of fix commits, and the projects' own tests as a contestant.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use crate::support::{Desk, FIXTURES, assert_has, counts, items};

const DISCOUNT: &str = "market/shop/src/main/java/shop/Discount.java";
const DISCOUNT_TEST: &str = "market/shop/src/test/java/shop/DiscountTest.java";
const DEVELOPERS: &str =
    "tools:\n  - builtin: developers\n  - {name: own, builtin: developers, classes: '{class}Test'}\n";

/// A desk with the project in `market`. It has two modules, and both a Maven and a Gradle build.
pub fn market() -> Desk {
    let desk = Desk::new();
    Command::new("cp").args(["-R", &format!("{FIXTURES}/project")]).arg(desk.path("market")).assert().success();
    desk
}

pub fn edit(desk: &Desk, file: &str, old: &str, new: &str) {
    assert_has(&desk.read(file), old);
    desk.write(file, desk.read(file).replace(old, new));
}

/// What joust prints on stdout and on stderr.
fn both_streams(desk: &Desk, arguments: &str) -> [String; 2] {
    let output = desk.command(arguments).assert().success().get_output().clone();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

fn assessed(desk: &Desk, tool: &str, subject: &str) -> Value {
    serde_json::from_str::<Value>(&desk.read(&format!("out/trials/{tool}/{subject}/60s/1/record.json"))).unwrap()["assessment"].take()
}

/// The project is gone, and its subjects are moved, before the round begins.
fn assert_developers_test_the_discount(desk: &Desk, chosen: &str) {
    fs::remove_dir_all(desk.path("market")).unwrap();
    fs::rename(desk.path("made"), desk.path("moved")).unwrap();
    desk.write("round.yaml", format!("{DEVELOPERS}subjects: [moved/Discount.yaml]"));
    assert_has(&both_streams(desk, "run round.yaml --out out")[1], &format!("developers: {chosen} test files reach"));
    assert_eq!(counts(&assessed(desk, "developers", "Discount")), [2, 0, 3, 0, 3, 4]);
    assert_eq!(counts(&assessed(desk, "own", "Discount")), [1, 0, 1, 0, 2, 2]);
}

#[test]
fn a_maven_modules_own_tests_compete_without_the_project() {
    let desk = market();
    let test = desk.read(DISCOUNT_TEST).replace("(999)", "(999 - 0xE9 + '?')");
    desk.write(DISCOUNT_TEST, test.bytes().map(|byte| if byte == b'?' { 0xE9 } else { byte }).collect::<Vec<_>>());
    let [written, said] = both_streams(&desk, "subjects project market/shop --class Discount,shop.Bask* --out made");
    assert_eq!(written, "made/Basket.yaml\nmade/Discount.yaml\n");
    assert_has(&said, "own build, outside the sandbox");
    assert_has(&said, "shop.token, which looks like a key");
    let subject = &subjects::read(&desk.path("made/Discount.yaml")).unwrap()[0];
    assert_eq!(subject.java().unwrap().jvm_args, ["-Dbasedir={workdir}", "-Dshop.currency=EUR"]);
    assert_developers_test_the_discount(&desk, "2 of 3");

    // Another subject makes no trial stale, another tool sees no test, and the results need no subject file.
    desk.tool("spy", "", "find /subject -name '*.jar' -o -name 'Discount*' >&2");
    desk.write("round.yaml", format!("budgets: [60]\nruns: 1\n{DEVELOPERS}  - path: spy\nsubjects: [moved]"));
    assert_has(&both_streams(&desk, "generate round.yaml --out out")[1], "generating 4/4");
    let seen = desk.read("out/trials/spy/Discount/60s/1/tool.log");
    assert!(seen.contains("joda-convert") && seen.contains("Discount.java"), "{seen}");
    assert!(!seen.contains("DiscountTest") && !seen.contains("commons-lang"), "{seen}");
    fs::remove_dir_all(desk.path("moved")).unwrap();
    desk.joust("assess out");
    assert_eq!(counts(&assessed(&desk, "own", "Basket")), [1, 0, 2, 0, 2, 2]);
    desk.joust("verify out --sample 1");
}

#[test]
fn a_gradle_project_gives_the_same_on_the_jdk_of_its_toolchain() {
    let desk = market();
    let computed = "allprojects { tasks.withType(Test) { systemProperty 'pw', System.getenv('PW').reverse() } }";
    desk.write("market/build.gradle", desk.read("market/build.gradle") + computed);
    desk.command("subjects project market --build-tool gradle --class Discount --out made")
        .env("PW", "2retnuh")
        .assert()
        .success();
    let file = desk.read("made/Discount.yaml");
    assert_has(&file, "jdk: 11\njvm_args:\n- -Dshop.currency=EUR\nencoding");
    assert_eq!(file.matches("money").count(), 1, "{file}");
    // Gradle has no pattern for the names of tests, so an abstract base is among the files.
    assert_developers_test_the_discount(&desk, "3 of 4");
}

#[test]
fn a_sample_is_drawn_from_all_modules_on_a_jdk_that_can_build_them() {
    let desk = market();
    edit(&desk, "market/pom.xml", ">8<", ">1.6<");
    edit(&desk, DISCOUNT_TEST, "assertEquals(Digits", "does not compile(Digits");
    let written = desk.joust("subjects project market --min-complexity 1 --no-tests --out made");
    assert_eq!(BTreeSet::from_iter(written.lines()), ["made/Basket.yaml", "made/Cents.yaml"].into());
    assert_has(&desk.read("made/Cents.yaml"), "jdk: 8");
    assert_has(&desk.fails(2, "subjects project market --out made"), "two samples do not mix");
    desk.write("round.yaml", format!("{DEVELOPERS}subjects: [made]"));
    assert_has(&desk.fails(2, "run round.yaml --out out"), "subject Basket: it has no `tests`");
}

#[test]
fn a_project_that_gives_no_subject_is_refused_with_the_cause_and_nothing_is_written() {
    let desk = market();
    let refusal = |code, arguments: &str| {
        let said = desk.fails(code, &format!("subjects project {arguments} --out made"));
        assert!(!desk.path("made").exists());
        said
    };
    assert_has(&refusal(2, "market/shop/src"), "has none of pom.xml, build.gradle");
    assert_has(&refusal(2, "market --build-tool ant"), "neither Maven nor Gradle");
    assert_has(&refusal(3, "market --jdk 77"), "JDK 77 is not installed");
    assert_has(&refusal(2, "market --class Basket --class money.discount"), "did you mean shop.Discount?");
    edit(&desk, DISCOUNT, "return cents;", "return dimes;");
    let said = refusal(2, "market");
    assert!(said.contains("the build of market fails on JDK") && said.contains("Discount.java:[10,"), "{said}");
    edit(&desk, "market/pom.xml", ">8<", ">77<");
    assert_has(&refusal(3, "market"), "market is for Java 77: JDK 77 is not installed");
}

#[test]
fn a_fix_commit_gives_a_subject_whose_own_tests_find_the_fault() {
    let desk = market();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=t", "-c", "user.email=t@example.org"]).args(arguments.split(' '));
        git.current_dir(desk.path("market")).env("GIT_AUTHOR_DATE", "2026-03-04T12:00:00Z");
        String::from_utf8(git.assert().success().get_output().stdout.clone()).unwrap()
    };
    let commit = |title: &str| {
        git("add .");
        git(&format!("commit --message {title}"));
        git(&format!("tag {title}"));
    };
    git("init");
    edit(&desk, DISCOUNT, ">= 1000", "> 1000");
    commit("start");
    edit(&desk, DISCOUNT, "> 1000", ">= 1000");
    edit(&desk, DISCOUNT_TEST, "(999));", "(999));\nassertEquals(900, Discount.apply(1000));");
    desk.write("market/shop/src/main/resources/added.txt", "");
    commit("fix");
    edit(&desk, DISCOUNT, "class Discount", "/** Only words. */\nclass Discount");
    commit("comment");
    edit(&desk, DISCOUNT, "- 100)", "- 101 + 1)");
    edit(&desk, DISCOUNT_TEST, "aSmallSumStays", "renamed");
    commit("rewrite");
    desk.write("market/README", "");
    commit("readme");
    desk.write(DISCOUNT, "work in progress");
    let state = || [git("status --porcelain --ignored"), git("reflog"), git("worktree list"), desk.read(DISCOUNT)];
    let before = state();

    for (name, message) in [
        ("start", "has no parent"),
        ("absent", "has no commit absent"),
        ("readme", "(readme) changes no class, since it touches no Java source"),
        ("comment", "(comment) changes no class that its parent has too"),
    ] {
        assert_has(&desk.fails(2, &format!("subjects git market {name} --out made")), message);
        assert!(!desk.path("made").exists());
    }
    assert_has(&desk.fails(2, "subjects git absent fix --out made"), "absent is not a git repository");

    let id = format!("Discount-{}", git("rev-parse --short=7 fix").trim());
    let [written, said] = both_streams(&desk, "subjects git market fix --out made");
    assert_eq!(written, format!("made/{id}.yaml\n"));
    assert_has(&said, "the buggy version keeps added.txt");
    assert_has(&said, "running the 1 test file(s)");
    assert_has(&said, "shop.DiscountTest#aSmallSumStays reveals the fault");
    assert_has(
        &both_streams(&desk, "subjects git market rewrite --out made")[1],
        "do not reveal the fault: 1 test(s) pass on both",
    );
    assert_eq!(state(), before);

    fs::remove_dir_all(desk.path("market")).unwrap();
    let checked = desk.json("subjects check made");
    let triggers = items(&checked).iter().map(|it| it["checks"][1]["status"].as_str().unwrap());
    assert_eq!(BTreeSet::from_iter(triggers), ["passed", "warning"].into());
    desk.write(
        "round.yaml",
        format!("{DEVELOPERS}subjects: [{{from: 'made#{id}', fixed_after: 2026-03-03, fixed_before: 2026-03-05}}]"),
    );
    desk.joust("run round.yaml --out out");
    assert_eq!(assessed(&desk, "developers", &id)["fault_found"], true);
}
