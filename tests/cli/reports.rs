//! `joust report`, in a real browser and as exports.

use std::path::Path;

use serde_json::json;

use crate::browser::{Browser, Chromium};
use crate::score::{HOSTILE, transcript};
use crate::support::{ADDS, Desk, assert_has};

pub const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/transcripts");

/// Sorts the heat map, narrows the trials to its best cell, and opens the first of them.
fn tour(page: &Path) -> Chromium {
    let mut browser = Chromium::start();
    browser.open(page, "");
    let column = |browser: &mut Chromium| -> Vec<f64> {
        browser
            .texts("#subjects-table td:nth-child(2):not(.missing)")
            .iter()
            .map(|text| text.parse().unwrap())
            .collect()
    };
    browser.click("#subjects-table th:nth-child(2) button");
    assert!(column(&mut browser).is_sorted());
    browser.click("#subjects-table th:nth-child(2) button");
    assert!(column(&mut browser).iter().rev().is_sorted());

    browser.resize(360);
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth"), 360);
    let papers = ["light", "dark"].map(|scheme| {
        browser.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(papers[0], papers[1]);

    let [tool, subject] =
        ["th:nth-child(2)", "td:first-child"].map(|cell| browser.texts(&format!("#subjects-table {cell}")).remove(0));
    browser.click("#subjects-table td:nth-child(2) a");
    browser.click("#trial-list td a");
    browser.until("document.getElementById('overview').hidden");
    assert_has(&browser.texts("#trial h2")[0], &format!("{tool} on {subject} at "));
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth"), 360);
    assert!(browser.complaints.is_empty(), "{:?}", browser.complaints);
    browser
}

#[test]
fn a_rounds_report_goes_down_to_one_trial() {
    let desk = Desk::new();
    desk.class("Some", &format!("{ADDS} @Test public void wrong() {{ fail(\"</script><b>bold\"); }}"))
        .class("Typo", "@Test public void a() { missing(); }")
        .tool("mixed", "", r"cp tests/* temp/testcases; printf '<img src=x onerror=alert(1)>\033[2J' >&2")
        .tool("idle", "", "")
        .round(20, &["mixed", "idle"], "");
    std::fs::rename(desk.path("tests"), desk.path("mixed/tests")).unwrap();
    desk.joust("run round.yaml --out out");
    desk.joust("report out --out report.html");

    let mut browser = tour(&desk.path("report.html"));
    let page = browser.texts("#trial").concat();
    for part in [
        "Some#wrong",
        "fails, always",
        "</script><b>bold",
        "Typo.java",
        "cannot find symbol",
        r"<img src=x onerror=alert(1)>\u{1b}[2J",
    ] {
        assert_has(&page, part);
    }
    assert!(browser.texts("img, b").is_empty());
    let figures = &desk.record("mixed")["assessment"];
    assert_eq!(figures["lines"]["covered"], browser.texts(".source .covered, .source .partly").len());
    assert_eq!(figures["mutants"]["total"].as_u64().unwrap() - 2, browser.texts(".source .mutant").len() as u64);
    assert_has(&browser.texts(".source .covered").concat(), "return cents;");
    assert_eq!(browser.texts("#missed-lines a"), ["15", "19"]);
    assert_eq!(browser.texts("#living-mutants a").len(), browser.texts(".source .mutant").len());
    browser.click("#missed-lines a");
    assert_has(&browser.texts(".source :focus")[0], "return cents >= 50;");
    assert_eq!(browser.address().split('?').next().unwrap(), "#trial/mixed/Till/20/1/L15");
    assert_has(&browser.texts("#provenance").concat(), desk.json("verify out --sample 0")["digest"].as_str().unwrap());
}

#[test]
fn a_contestants_name_stays_text_in_every_format() {
    let desk = Desk::new();
    desk.write("t.csv", transcript(&[(HOSTILE, [90, 20, 70]), ("plain", [10, 30, 20])]));
    desk.joust("report t.csv --out r.html --out r.md --out r.tex --out r.csv --export parts");
    let mut browser = tour(&desk.path("r.html"));
    assert!(browser.texts("b").is_empty());
    assert_eq!(browser.texts("#leaderboard-table td:nth-child(2)")[0], r"=<b>\a|_%&[x]\u{1b}");

    assert_has(&desk.read("r.md"), r"| 1 | =\<b\>\\a\|\_%\&\[x\]\\u\{1b\} | 1.80 |");
    assert_has(
        &desk.read("r.tex"),
        r"1 & =\textless{}b\textgreater{}\textbackslash{}a\textbar{}\_\%\&{[}x{]}\textbackslash{}u\{1b\} & 1.80 &",
    );
    assert_has(&desk.read("r.csv"), "\n1,'=<b>");
    assert_has(&desk.read("parts/subjects.csv"), "subject,'=<b>");
    assert_has(&desk.read("parts/pairs.tex"), "\\toprule");
    for plot in ["scores", "budgets", "critical-difference", "penalties", "spread-lines", "heat-map"] {
        let svg = desk.read(&format!("parts/{plot}.svg"));
        let document = roxmltree::Document::parse(&svg).unwrap();
        assert!(document.descendants().any(|node| node.text().is_some_and(|text| text.starts_with("=<b>"))), "{svg}");
        assert!(!svg.contains("NaN"));
    }
}

#[test]
fn a_report_never_replaces_its_source() {
    let desk = Desk::new();
    let text = transcript(&[("only", [1, 2, 3])]);
    desk.write("t.csv", &text);
    assert_has(&desk.fails(2, "report t.csv --out ./t.csv"), "would be overwritten");
    assert_has(&desk.fails(2, "report t.csv --out t.pdf"), "end the name in .html");
    assert_eq!(desk.read("t.csv"), text);
}

#[test]
#[ignore = "needs ../shared/transcripts; .ci/run runs it when that is there"]
fn shared_transcripts_give_reports_and_the_published_p_values() {
    let (desk, shared) = (Desk::new(), Path::new(SHARED));
    for year in [2016, 2017, 2018, 2020] {
        desk.write(&format!("{year}.csv"), std::fs::read(shared.join(format!("{year}.csv"))).unwrap());
        desk.joust(&format!("report {year}.csv --out report.html"));
        tour(&desk.path("report.html"));
        assert!(desk.read("report.html").len() < 5_000_000);
    }
    let printed = desk.joust("score 2017.csv --rules sbst2017 --juge");
    assert!(
        rows_of(&printed, "JUGE's pairs").any(|row| row.starts_with(&["jtexpert", "randoop", "5.209e-3", "5.451e-5"]))
    );
}

/// The words of each line from the table with this title on.
fn rows_of<'a>(printed: &'a str, title: &str) -> impl Iterator<Item = Vec<&'a str>> {
    printed.split_once(title).unwrap().1.lines().map(|line| line.split_whitespace().collect())
}

#[test]
#[ignore = "needs ../shared/transcripts; .ci/run runs it when that is there"]
fn shared_transcript_of_2016_does_not_tell_evosuite_from_t3() {
    let desk = Desk::new();
    desk.write("2016.csv", std::fs::read(format!("{SHARED}/2016.csv")).unwrap());
    let scored = desk.json("score 2016.csv");
    let pairs = scored["statistics"]["pairs"].as_array().unwrap();
    let pair = pairs.iter().find(|pair| pair["tools"] == serde_json::json!(["evosuite", "t3"])).unwrap();
    // SciPy's permutation_test gives 0.133 on the subjects' mean scores.
    assert!((pair["p_uncorrected"].as_f64().unwrap() - 0.133).abs() < 0.005, "{pair}");
    assert!(pair["p_after_friedman"].as_f64().unwrap() < 0.0001, "{pair}");
}

#[test]
#[ignore = "needs ../shared/transcripts; .ci/run runs it when that is there"]
fn shared_transcript_gives_juges_statistics() {
    let desk = Desk::new();
    desk.write("t.csv", std::fs::read(format!("{SHARED}/three-tools.csv")).unwrap());
    let printed = desk.joust("score t.csv --juge");
    let figures = |title| -> Vec<&str> {
        rows_of(&printed, title)
            .filter_map(|row| row.last().copied())
            .filter(|word| word.contains('.') && word.parse::<f64>().is_ok())
            .take(3)
            .collect()
    };
    assert_eq!(figures("JUGE's mean ranks"), ["1.000", "1.857", "2.714"]);
    assert_eq!(figures("JUGE's pairs"), ["0.2266", "0.0056", "0.1741"]);
}
