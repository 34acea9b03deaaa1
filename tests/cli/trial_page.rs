//! A trial's page leads to the test behind each finding, in Chromium and in Firefox.

use crate::browser::{Browser, Chromium, Firefox};
use crate::fake_service::{FakeService, says};
use crate::reveal::{suite, till_with_issue};
use crate::support::{ADDS, Desk, assert_has};

/// Follows the first link in a part of the page, and returns the line that it leads to.
fn line_behind(browser: &mut dyn Browser, link: &str) -> String {
    browser.click(link);
    browser.texts(".source :focus").concat()
}

fn java_trial(browser: &mut dyn Browser, desk: &Desk) {
    browser.open(&desk.path("java.html"), "#trial/t/Till/30/1");
    assert_has(browser.evaluate("document.title").as_str().unwrap(), "t on Till at 30 s, run 1");
    let parts = browser.texts("#trial-parts a");
    assert_eq!(
        parts[..5],
        ["Compiler errors (1)", "Broken tests (1)", "Code-bound tests (1)", "Unlinked tests (1)", "The fault"]
    );
    assert!(parts.contains(&"Its conversation with real".into()), "{parts:?}");
    assert_has(&browser.texts("#trial .warnings")[0], "hidden");
    for (link, code) in [
        ("#list-errors a", "missing();"),
        ("#list-broken a", "void wrong()"),
        ("#list-code-bound a", "void knows()"),
        ("#list-unlinked a", "void open()"),
        ("#list-revealing a", "void free()"),
        ("#killed-mutants td:last-child a", "void adds()"),
    ] {
        assert_has(&line_behind(browser, link), code);
    }
    let columns = browser.texts(".side-by-side pre");
    ["Fifty <b>cents</b>", "+        return cents >= 50;", "void free()"]
        .iter()
        .zip(&columns)
        .for_each(|(part, text)| assert_has(text, part));
    assert_eq!(
        browser.evaluate("new Set([...document.querySelector('.side-by-side').children].map(it => it.offsetTop)).size"),
        1
    );
    browser.click("#trial-parts a:last-child");
    assert_eq!(browser.texts(":focus"), ["shop.Till"]);

    browser.resize(360);
    assert_eq!(browser.evaluate("[...document.querySelectorAll('pre'), document.documentElement].every(it => it.scrollWidth <= it.clientWidth)"), true);
    let number_stays = "(table => (table.parentElement.scrollLeft = 99, table.parentElement.scrollLeft > 0 && \
                        table.rows[0].cells[0].getBoundingClientRect().left >= 0))(document.getElementById('subject-source'))";
    assert_eq!(browser.evaluate(number_stays), true);
    browser.resize(1280);
    assert_has(&browser.printed_pages().concat(), "void knows()");
}

fn python_trial(browser: &mut dyn Browser, desk: &Desk) {
    browser.open(&desk.path("python.html"), "#trial/replay/Fare/60/1");
    assert!(browser.texts("#living-mutants mark").contains(&"<=".into()));
    assert_has(&line_behind(browser, "#killed-mutants td:last-child a"), "def test_child");
    assert_has(&browser.texts("#part-code + .note")[0], "The suite is large");
    assert!(!browser.texts("#trial").concat().contains("padding"));
}

#[test]
fn each_finding_leads_to_its_test_in_both_browsers() {
    let (service, java) = (FakeService::start(|request| says(request, &"long".repeat(200))), till_with_issue());
    let members = [
        ADDS,
        "@Test public void free() { Till t = new Till(); t.add(50); assertTrue(t.shipsFree()); }",
        "@Test public void knows() { new Till(); assertEquals(SIZE, length()); }",
        "@Test public void open() { new Till().isOpen(); }\n@Test public void wrong() { fail(); }",
        "int length() { try { return Till.class.getResourceAsStream(\"Till.class\").readAllBytes().length; } catch (Exception e) { return 0; } }",
    ];
    let javac = ["-g", "-d", "classes", "fixed/shop/Till.java", "fixed/shop/MendedHelper.java"];
    assert!(std::process::Command::new("javac").args(javac).current_dir(java.path("")).status().unwrap().success());
    let size = java.path("classes/shop/Till.class").metadata().unwrap().len();
    suite(&java, "t/own", &members.join("\n").replace("SIZE", &size.to_string()));
    java.write("t/own/Typo.java", "public class Typo {\n@org.junit.Test public void a() {\nmissing();\n}\n}");
    java.write("t/own/Other.java", "public class Other { @org.junit.jupiter.api.Test private void hidden() {} }");
    java.model_tool("t", "ask hello; cp own/* temp/testcases").model_round(
        30,
        &["t"],
        &service.url(),
        "task: reveal\nrules: sbst2016",
    );
    java.write("round.yaml", java.read("round.yaml").replace(crate::support::TILL, "s.yaml"))
        .joust("run round.yaml --out out");
    java.joust("report out --out java.html");

    let python = crate::python::fare_desk();
    let test = "from shop.fare import fare\ndef test_child():\n    assert fare(3) == 5\n".to_owned();
    python.write("own/test_a.py", test + &"# padding\n".repeat(30_000));
    python
        .write("round.yaml", "subjects: [s.yaml]\ntools: [{builtin: replay, path: own}]")
        .joust("run round.yaml --out out");
    python.joust("report out --out python.html");

    let (mut chromium, mut firefox) = (Chromium::start(), Firefox::start());
    for browser in [&mut chromium as &mut dyn Browser, &mut firefox] {
        browser.resize(1280);
        java_trial(browser, &java);
        python_trial(browser, &python);
    }
    assert!(chromium.complaints.is_empty(), "{:?}", chromium.complaints);
}
