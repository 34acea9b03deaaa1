//! A library behaves as its jar does, with dependencies that suit the subject's JDK.

use std::process::Command;

use assert_cmd::assert::OutputAssertExt;

use crate::engines::{ONE, agreed};
use crate::support::{Desk, assert_has, counts, items, maven_classpath, score};

fn shell(desk: &Desk, script: &str) {
    Command::new("bash").args(["-euc", script]).current_dir(desk.path("")).assert().success();
}

/// The names of the jars on the class path of a subject, which needs no test.
fn jars(desk: &Desk, subject: &str) -> String {
    desk.write("s.yaml", format!("id: S\n{subject}"))
        .write("tests/T.java", r#"public class T { @org.junit.Test public void a() { throw new Error(System.getProperty("java.class.path").replaceAll("/joust[^:]*:?|/subject/(lib/)?|org.eclipse.", "")); } }"#);
    desk.json("measure --subject s.yaml --tests tests")["details"]["broken"][0]["message"].to_string()
}

#[test]
fn a_signed_sealed_multi_release_jar_has_its_version_and_its_classes_for_the_jdk_in_every_run() {
    let desk = Desk::new();
    let class =
        |release: u32| format!("package shop; public class S {{ static int release() {{ return {release}; }} }}");
    let test = r#"package shop; public class T { @org.junit.Test public void a() {
        org.junit.Assert.assertEquals(Integer.getInteger("expected"), (Integer) S.release()); }
        @org.junit.Test public void b() { S.release(); org.junit.Assert.assertEquals("jar", S.class.getResource("S.class").getProtocol()); } }"#;
    desk.write("8/S.java", class(8)).write("11/S.java", class(11)).write("tests/shop/T.java", test);
    // The first class of a package to be loaded gives it its version.
    desk.class(
        "First",
        r#"@Test public void a() { assertEquals("7.1", S.class.getPackage().getImplementationVersion()); }"#,
    );
    desk.write("manifest", "Implementation-Version: 7.1\nSealed: true\n");
    shell(
        &desk,
        "for r in 8 11; do javac -g --release $r -d c$r $r/S.java; done
         jar --create --file lib.jar --manifest manifest -C c8 . --release 11 -C c11 .
         keytool -genkeypair -keyalg EC -keystore keys -storepass secret -alias a -dname CN=a
         jarsigner -keystore keys -storepass secret lib.jar a",
    );
    for (jdk, expected) in [(8, 8), (17, 11)] {
        desk.write(
            "s.yaml",
            format!("id: S\nclass: shop.S\nfixed: {{classes: lib.jar}}\njdk: {jdk}\njvm_args: [-Dexpected={expected}]"),
        );
        let verdicts = agreed(&desk, "--subject s.yaml --tests tests");
        assert_eq!(verdicts.iter().map(|it| &it["killer"]).collect::<Vec<_>>(), ["shop.T#a"]);
    }
}

#[test]
fn the_class_under_test_holds_only_what_is_nested_in_it() {
    let desk = Desk::new();
    let nested = "static class In { int two() { return new Object() { int three() { return 3; } }.three(); } }";
    desk.subject(&format!("{ONE} {nested}"))
        .write(
            "src/shop/S$Kit.java",
            "package shop; class S$Kit { int four() { return 4; } class In { int five() { return 5; } } }",
        )
        .class("T", "@Test public void a() {}");
    let measured = desk.json("measure --subject s.yaml --tests tests");
    let methods: Vec<_> = items(&measured["details"]["mutants"]).iter().map(|it| &it["mutant"]["method"]).collect();
    assert_eq!(methods, ["one", "two", "three"]);
}

#[test]
fn the_fault_may_lie_in_another_file_and_its_patch_may_touch_tests_and_docs() {
    let desk = Desk::new();
    let helper = |value| format!("package shop;\nclass H {{ static int get() {{ return {value}; }} }}\n");
    desk.subject("public static int one() { return H.get(); }")
        .class("T", "@Test public void a() { assertEquals(1, S.one()); }");
    desk.write("src/shop/H.java", helper(1)).write("old/shop/H.java", helper(2)).write("astray/H.java", "class H {}");
    for (file, fixed, buggy) in [
        ("src/main/java/shop/H.java", helper(1), helper(2)),
        ("src/test/java/shop/HTest.java", "new\n".into(), "old\n".into()),
        ("README.md", "new\n".into(), "old\n".into()),
    ] {
        desk.write(&format!("a/{file}"), fixed).write(&format!("b/{file}"), buggy);
    }
    shell(&desk, "echo broken >b/src/test/java/shop/OldTest.java; diff -ruN a b >bug.patch || true");
    let (fixed, measure) = (desk.read("s.yaml"), "measure --subject s.yaml --tests tests");
    for buggy in ["{sources: old}", "{patch: bug.patch}"] {
        assert_eq!(desk.write("s.yaml", format!("{fixed}buggy: {buggy}")).json(measure)["fault_found"], true);
    }
    for (buggy, problem) in
        [("", "s.yaml:4: buggy: nothing follows it"), ("{sources: astray}", "the buggy version has no class")]
    {
        assert_has(&desk.write("s.yaml", format!("{fixed}buggy: {buggy}")).fails(2, measure), problem);
    }
}

#[test]
fn ranges_give_jars_that_the_jdk_can_load_and_a_subject_can_pin_or_exclude_one() {
    let desk = Desk::new();
    let subject = |more: &str| {
        format!(
            "class: org.eclipse.core.runtime.jobs.MultiRule\njdk: 8\nfixed: {{maven: \"org.eclipse.platform:org.eclipse.core.jobs:3.10.0\"{more}}}"
        )
    };
    assert_has(&jars(&desk, &subject("")), "equinox.common-3.8.0.jar");
    let pin = |version| format!(", pin: [\"org.eclipse.platform:org.eclipse.equinox.common:{version}\"]");
    assert_has(&jars(&desk, &subject(&pin("3.10.0"))), "equinox.common-3.10.0.jar");
    let too_new = desk.write("s.yaml", format!("id: S\n{}", subject(&pin("3.18.0"))));
    assert_has(
        &too_new.fails(2, "measure --subject s.yaml --tests tests"),
        "org.eclipse.equinox.common-3.18.0.jar needs JDK 11, and the subject has JDK 8; `pin` an older release",
    );
    let text = "class: org.apache.commons.text.CaseUtils\nfixed: {maven: \"org.apache.commons:commons-text:1.13.0\"";
    assert!(!jars(&desk, &format!("{text}, exclude: [\"org.apache.commons:commons-lang3\"]}}")).contains("lang3"));
}

#[test]
fn a_rounds_jvm_arguments_name_a_jar_for_tools_and_tests_alike() {
    let desk = Desk::new();
    let jar = maven_classpath(&desk, &["org.objenesis:objenesis:3.3"]);
    let on_boot_path = "org.objenesis.Objenesis.class.getClassLoader() == null";
    desk.subject(ONE)
        .write("s.yaml", format!("id: S\nclass: shop.S\nfixed: {{sources: src, classpath: [{jar}]}}"))
        .class("T", &format!(r#"@Test public void a() {{ assertTrue({on_boot_path}); assertEquals(Integer.getInteger("n"), (Integer) S.one()); }}"#))
        .tool("t", "", "java -version 2>&1 | grep -q 'Picked up.*-Dn=1 -Xbootclasspath/a:/subject/lib/objenesis-3.3.jar' && cp T.java temp/testcases")
        .write("t/T.java", desk.read("tests/T.java"));
    let round = |jar: &str| {
        let subject = format!(r#"{{from: s.yaml, jvm_args: ["-Xbootclasspath/a:{{jar:{jar}}}"]}}"#);
        desk.write(
            "round.yaml",
            format!("budgets: [60]\nruns: 1\njvm_args: [-Dn=1]\ntools: [{{path: t}}]\nsubjects: [{subject}]"),
        )
    };
    assert_has(
        &round("other*").fails(2, "run round.yaml --out out"),
        "other* fits 0 jars, not one; choose among objenesis-3.3.jar",
    );
    assert_eq!(score(&round("objenesis-*").json("run round.yaml --out out"), "t"), 4.5);
}

#[test]
fn a_failure_of_the_machine_passes_over_no_class() {
    let desk = Desk::new();
    desk.subject(&format!(
        "public int f(int n) {{ {} return n + {}; }}",
        "if (n > 9) { n--; }".repeat(5),
        fastrand::u16(..)
    ));
    shell(&desk, "javac -g -d classes src/shop/S.java");
    desk.joust("subjects pick classes --out warm");
    shell(&desk, "sed -i 's/n > 9/n > 8/' src/shop/S.java; javac -g -d classes src/shop/S.java");
    // No JVM outside a sandbox can start with this.
    let failing = desk.command("subjects pick classes --out picked").env("_JAVA_OPTIONS", "-Xms900t").assert().code(3);
    assert!(!String::from_utf8_lossy(&failing.get_output().stderr).contains("passed over"));
}

#[test]
fn a_projects_test_scope_jars_are_no_part_of_its_subjects() {
    let desk = Desk::new();
    let dependency = |group, name, version, scope| {
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version><scope>{scope}</scope></dependency>"
        )
    };
    let dependencies = dependency("org.hamcrest", "hamcrest", "2.2", "runtime")
        + &dependency("org.mockito", "mockito-inline", "4.2.0", "test");
    let head = "<modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>t</artifactId><version>1</version>";
    desk.subject(ONE)
        .write("p/pom.xml", format!("<project>{head}<dependencies>{dependencies}</dependencies></project>"));
    let goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies";
    shell(
        &desk,
        &format!("javac -g -d p/target/classes src/shop/S.java; mvn -B -q -f p {goal}; ls p/target/dependency/byte*"),
    );
    desk.joust("subjects pick p --min-complexity 1 --out picked");
    let written = desk.read("picked/S.yaml");
    assert_eq!((written.matches(".jar").count(), written.contains("hamcrest-2.2.jar")), (1, true), "{written}");
    desk.class("T", "@Test public void a() { org.hamcrest.MatcherAssert.assertThat(Arrays.asList(S.one()), org.hamcrest.Matchers.containsInRelativeOrder(1)); }");
    assert_eq!(counts(&desk.json("measure --subject picked/S.yaml --tests tests")), [1, 0, 1, 0, 1, 1]);
}
