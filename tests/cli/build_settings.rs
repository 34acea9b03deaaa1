//! A project's tests run as its build runs them, and what describes the subject's world holds for every tool.

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

use crate::support::{Desk, assert_has, counts};

const LIBRARIES: [&str; 3] = [
    "org.junit.jupiter:junit-jupiter:5.11.4",
    "org.junit.vintage:junit-vintage-engine:5.11.4",
    "org.projectlombok:lombok:1.18.36",
];

/// It passes only with the variable, the properties, the locale and the file.
const WORLD_TEST: &str = r#"package shop; import static org.junit.jupiter.api.Assertions.*; import java.nio.file.*;
    class WorldTest { int one; @org.junit.jupiter.api.BeforeAll void set() { one = 1; }
    @org.junit.jupiter.api.Test void a() throws Exception {
        assertEquals("de", java.util.Locale.getDefault().getLanguage());
        assertEquals(one, Files.size(Paths.get("samples", System.getenv("SAMPLE"))));
        assertEquals(S.one(), Files.size(Paths.get(System.getProperty("samples"), "a.txt"))); } }"#;

fn project() -> Desk {
    let desk = Desk::new();
    let test = |name: &str, text: &str| {
        desk.write(&format!("p/src/test/java/shop/{name}.java"), format!("package shop; {text}"));
    };
    desk.write("p/src/main/java/shop/S.java", "package shop; public class S { public static int one() { return 1; } }");
    desk.write("p/samples/a.txt", "x").write("p/samples/.env", "PW=hunter2").write("p/notes.txt", "hunter2");
    desk.write("p/src/test/java/shop/WorldTest.java", WORLD_TEST).write("copied/shop/WorldTest.java", WORLD_TEST);
    test(
        "OwnTest",
        r#"import org.junit.jupiter.api.*; class OwnTest {
        @Test @lombok.SneakyThrows void processed() { S.class.getMethod("one").invoke(null);
            assert new ProcessBuilder("java", "-cp", "target/test-classes", "shop.OwnTest").start().waitFor() == 0; }
        public static void main(String[] none) {}
        @Test @Tag("device") void tagged() { Assertions.fail(); }
        @Test void named() { Assertions.fail(); }
        @Test void offline() { Assertions.fail("needs the shop's server"); } }"#,
    );
    test(
        "OldTest",
        "public class OldTest { public interface Slow {} @org.junit.Test public void quick() { S.one(); }
        @org.junit.Test @org.junit.experimental.categories.Category(Slow.class) public void slow() { assert false; } }",
    );
    desk
}

/// Returns what `subjects project` has said.
fn assert_runs_as_built(desk: &Desk) -> String {
    let made = desk.command("subjects project p --class S --out made").assert().success();
    let said = String::from_utf8(made.get_output().stderr.clone()).unwrap();
    assert_has(&said, "3 of 4 tests of the project's pass");
    assert_has(&said, "shop.OwnTest#offline fails in the sandbox: org.opentest4j.AssertionFailedError: needs the");
    assert_has(&said, "not carried over: -Xmx300m");
    std::fs::remove_dir_all(desk.path("p")).unwrap();

    // A contestant is not believed when it says that its tests are built.
    desk.write("copied/joust-build.json", r#"{"is_built": true, "selection": {}}"#);
    desk.tool("spy", "", "echo \"$SAMPLE\" $(find . -type f) >&2; grep -rl 'hunter[2]\\|OwnTes[t]' . /subject >&2");
    let tools = "[{builtin: developers}, {name: copy, builtin: replay, path: copied}, {path: spy}]";
    desk.write("round.yaml", format!("budgets: [9]\nruns: 1\nsubjects: [made]\ntools: {tools}"));
    desk.joust("run round.yaml --out out");
    let measured = |tool| {
        let record: Value = serde_json::from_str(&desk.read(&format!("out/trials/{tool}/S/9s/1/record.json"))).unwrap();
        counts(&record["assessment"])
    };
    assert_eq!([measured("developers"), measured("copy")], [[3, 0, 4, 1, 1, 1], [1, 0, 1, 0, 1, 1]]);
    let seen = desk.read("out/trials/spy/S/9s/1/tool.log");
    assert!(seen.starts_with("a.txt ") && seen.contains("./samples/a.txt") && seen.lines().count() == 1, "{seen}");
    said
}

#[test]
fn surefire_says_how_tests_run() {
    let desk = project();
    let dependency = |library: &str| {
        let [group, name, version] = library.split(':').collect::<Vec<_>>()[..] else { panic!() };
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version><scope>test</scope></dependency>"
        )
    };
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>t</artifactId><version>1</version>
        <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
        <dependencies>{}</dependencies><build><plugins>
        <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version><configuration>
        <argLine>-Xmx300m -Duser.language=de</argLine><environmentVariables><SAMPLE>a.txt</SAMPLE></environmentVariables>
        <systemPropertyVariables><samples>${{basedir}}/samples</samples></systemPropertyVariables>
        <properties><configurationParameters>junit.jupiter.testinstance.lifecycle.default=per_class</configurationParameters></properties>
        <excludedGroups>device, shop.OldTest$Slow</excludedGroups><excludes><exclude>OwnTest#named</exclude></excludes>
        </configuration></plugin></plugins></build></project>",
        LIBRARIES.map(dependency).concat()
    );
    assert_runs_as_built(desk.write("p/pom.xml", pom));
    let checked = desk.json("subjects check made");
    assert_eq!([&checked[0]["checks"][3]["id"], &checked[0]["checks"][3]["status"]], ["own_tests", "warning"]);
    assert!(["OwnTest#offline", "-Xmx300m"].iter().all(|it| checked[0]["checks"][3].to_string().contains(it)));
}

#[test]
fn gradle_says_how_tests_run() {
    let desk = project();
    let [jupiter, vintage, lombok] = LIBRARIES;
    let script = format!(
        "plugins {{ id 'java' }}\nrepositories {{ mavenCentral() }}
        dependencies {{ implementation 'org.opentest4j:opentest4j:1.2.0' }}
        dependencies {{ testImplementation '{jupiter}', '{vintage}'; testCompileOnly '{lombok}'; testAnnotationProcessor '{lombok}' }}
        test {{ useJUnitPlatform {{ excludeTags 'device', 'shop.OldTest$Slow' }}; filter {{ excludeTestsMatching '*OwnTest.named' }}
            maxHeapSize = '300m'; environment 'SAMPLE', 'a.txt'; jvmArgs '-Duser.language=de'; forkEvery = 1
            systemProperty 'junit.jupiter.testinstance.lifecycle.default', 'per_class'
            jvmArgumentProviders.add({{ [\"-Dsamples=$projectDir/samples\".toString()] }} as CommandLineArgumentProvider) }}"
    );
    assert_runs_as_built(desk.write("p/build.gradle", script));
    assert_has(&desk.read("made/S.yaml"), "jvm_per_class: true");
    let subject = subjects::read(&desk.path("made/S.yaml")).unwrap().remove(0);
    let libraries = format!("{:?}", subject.java().unwrap().fixed);
    assert!(libraries.contains("opentest4j-1.3.0.jar") && !libraries.contains("1.2.0"), "{libraries}");
}

#[test]
fn a_slow_build_shows_that_it_goes_on_and_an_old_maven_how_to_get_a_newer_one() {
    let desk = Desk::new();
    desk.write("p/pom.xml", "<project/>");
    desk.script("p/mvnw", "#!/bin/sh\nsleep 1; echo '[ERROR] The plugin a:b:1 requires Maven version 4.0'; exit 1");
    let refused = desk.command("subjects project p --out made").env("JOUST_PAUSE_DIVISOR", "100").assert().code(2);
    let said = String::from_utf8_lossy(&refused.get_output().stderr).into_owned();
    assert_has(&said, "still building p, after");
    assert_has(&said, "needs another Maven; get a newer one with");
}
