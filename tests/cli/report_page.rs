//! The layout and the address of a crowded report, in Chromium and in Firefox.

use std::collections::HashSet;

use scoring::{Measures, Share, Trial};

use crate::browser::{Browser, Chromium, Firefox};
use crate::reports::SHARED;
use crate::support::{Desk, assert_has};

pub const MISPLACED_LABELS: &str = include_str!("fixtures/misplaced_labels.js");

/// Best first. The first two differ only in their middle.
const TOOLS: [&str; 12] = [
    "search-based-generator-with-seeding-and-archive-2.0",
    "search-based-generator-sans-seeding-and-archive-2.0",
    "WWWMMMWWWMMMWWWMMMWWWMMMWWWMMM",
    "ЖУРНАЛЬНЫЙ-широкий-шифрующий-помощник",
    "随机搜索与符号执行相结合的测试生成器",
    "境界値を重視する単体試験の自動作成ツール",
    "무작위탐색기반시험생성기",
    "أداة-توليد-عشوائي",
    "Größenwahnsinniger Testfallerzeuger",
    "a/b?c#d%20&e=f",
    "007",
    "x",
];
const SUBJECTS: u64 = 70;

/// The second tool never ran Lang-2, and its trials of Lang-3 are lost.
pub fn write_report(desk: &Desk) {
    write_report_of(desk, &TOOLS);
}

pub fn write_report_of(desk: &Desk, tools: &[&str]) {
    let mut trials = Vec::new();
    for (tool, index) in tools.iter().zip(0..) {
        for subject in (1..=SUBJECTS).filter(|&subject| (index, subject) != (1, 2)) {
            for budget in [10, 60, 120, 240] {
                let mut m = Measures::default();
                let share = Share::of(950 - 70 * (index % 12) - subject * 37 % 97 + budget / 10, 1000);
                (m.tests, m.classes, m.lines, m.branches, m.mutants_killed) = (9, 1, share, share, share);
                let (measures, subject) = (((index, subject) != (1, 3)).then_some(m), format!("Lang-{subject}"));
                trials.push(Trial {
                    tool: tool.to_string(),
                    subject,
                    bug: None,
                    class: "C".into(),
                    budget,
                    run: 1,
                    measures,
                });
            }
        }
    }
    let mut bytes = Vec::new();
    scoring::transcript::write(&trials, &mut bytes).unwrap();
    desk.write("t.csv", bytes).joust("report t.csv --out r.html --export parts --resamples 100");
}

fn labels_stay_apart(browser: &mut dyn Browser, desk: &Desk) {
    browser.resize(1280);
    for (file, plots) in [("parts/heat-map.svg", 1), ("r.html", 10)] {
        browser.open(&desk.path(file), "");
        assert_eq!(browser.texts("svg").len(), plots);
        assert_eq!(browser.strings(MISPLACED_LABELS), [""; 0]);
    }
    let tools = browser.texts("#leaderboard-table td.name");
    let labels = browser.texts("#scores-plot text");
    assert!(tools.len() == 12 && tools.iter().all(|tool| labels.contains(tool)), "{labels:?}");
    let strokes = "[...document.querySelectorAll('#budgets-plot polyline[stroke^=\"#\"]')]\
                   .map(it => it.getAttribute('stroke') + it.getAttribute('stroke-dasharray'))";
    assert_eq!(HashSet::<String>::from_iter(browser.strings(strokes)).len(), 12);
    let overflowing =
        "[...document.querySelectorAll('#leaderboard .scroll')].filter(it => it.scrollWidth > it.clientWidth)";
    assert_eq!(browser.evaluate(&format!("{overflowing}.length")), 0);
}

pub fn print_keeps_every_column(browser: &mut dyn Browser) {
    let pages = browser.printed_pages();
    let lines: Vec<Vec<&str>> =
        pages.iter().flat_map(|page| page.lines()).map(|it| it.split_whitespace().collect()).collect();
    // Each row's figures are printed in order, on the lines that begin with its subject.
    let rows = "[...document.querySelector('#subjects-table').tBodies[0].rows]\
                .map(row => [...row.cells].map(it => it.textContent).join(' '))";
    for row in browser.strings(rows) {
        let (subject, cells) = row.split_once(' ').unwrap();
        let printed: Vec<&str> =
            lines.iter().filter(|it| it.first() == Some(&subject)).flat_map(|it| it[1..].to_vec()).collect();
        assert_has(&printed.join(" "), cells);
    }
    let words: HashSet<&str> = lines.iter().flatten().copied().collect();
    for figure in browser.texts("table[id]:not(#spread-table) td.number[data-value]") {
        assert!(words.contains(figure.as_str()), "{figure} is not printed");
    }
    for page in &pages {
        let first_words: Vec<&str> = page.lines().filter_map(|line| line.split_whitespace().next()).collect();
        if let Some(first_row) = first_words.iter().position(|word| word.starts_with("Lang-")) {
            assert!(first_words[..first_row].contains(&"subject"), "this page has no headings:\n{page}");
        }
    }
}

fn a_phone_keeps_the_names_in_view(browser: &mut dyn Browser) {
    browser.resize(360);
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    for table in ["leaderboard", "pairs", "subjects"] {
        let in_view = format!(
            "(box => (box.scrollLeft = 1e6, box.scrollLeft > 0) && [...box.querySelector('tbody tr').querySelectorAll('.name')]\
             .every(it => it.getBoundingClientRect().left >= box.getBoundingClientRect().left - 1))\
             (document.getElementById('{table}-table').parentElement)"
        );
        assert_eq!(browser.evaluate(&in_view), true, "{table}");
    }
    browser.resize(1280);
}

fn what_is_missing_says_so_and_sorts_last(browser: &mut dyn Browser, desk: &Desk) {
    assert_has(&browser.texts("#verdict")[0], &format!("{} wins with ", TOOLS[0]));
    assert_eq!(browser.texts("#subjects-table td.name")[..3], ["Lang-1", "Lang-2", "Lang-3"]);
    assert_has(desk.read("parts/subjects.csv").lines().nth(2).unwrap(), ",NA,");
    for _ in ["up", "down"] {
        browser.click("#subjects-table th:nth-child(3) button");
        assert_eq!(browser.texts("#subjects-table td:nth-child(3)")[68..], ["not run", "lost"]);
    }
    browser.select("tool", TOOLS[1]);
    for _ in ["up", "down"] {
        browser.click("#trial-list th:nth-child(6) button");
    }
    browser.click("button[name=next]");
    assert_eq!(browser.texts("#trial-list .note"), ["201 to 276 of 276 trials"]);
    assert_eq!(browser.texts("#trial-list td:nth-child(6)")[72..], ["lost"; 4]);
}

fn the_address_holds_all_choices(browser: &mut dyn Browser, desk: &Desk) {
    let shown = |browser: &mut dyn Browser| browser.texts("#trial-list td, #subjects-table td, #comparison td");
    let (before, address) = (shown(browser), browser.address());
    browser.open(&desk.path("r.html"), &address);
    assert!(shown(browser) == before, "{address}");

    let link = "#trial-list tr:last-child a";
    for way_back in ["history.back()", "document.querySelector('.back a').click()"] {
        browser.click(link);
        assert_has(&browser.texts("#trial")[0], "This trial is lost");
        browser.evaluate(way_back);
        browser.until(&format!("document.activeElement.matches({link:?})"));
        assert_eq!(browser.address(), address);
    }

    browser.select("tool", TOOLS[9]);
    browser.click("#trial-list a");
    let (heading, address) = (browser.texts("#trial h2"), browser.address());
    assert_has(&heading[0], TOOLS[9]);
    desk.joust("report t.csv --out fewer.html --tools a/*,x");
    browser.open(&desk.path("fewer.html"), &address);
    assert_eq!(browser.texts("#trial h2"), heading);
    browser.open(&desk.path("fewer.html"), "#trial/007/Lang-1/10/1");
    assert_eq!(browser.texts("#trial h2"), ["This report has no such trial"]);
}

fn two_tools_are_compared(browser: &mut dyn Browser, desk: &Desk) {
    browser.open(&desk.path("r.html"), "");
    browser.select("first", "x");
    let summary = format!(
        "x wins on 2 subjects, and {0} on 68: there it is significantly better. x has the higher score on 0, and {0} on 68. \
         On 2, one of them has no measured trial, which the tests take as 0.",
        TOOLS[1]
    );
    let pair = desk
        .read("parts/pairs.csv")
        .lines()
        .find(|line| line.starts_with(&format!("{},x,", TOOLS[1])))
        .unwrap()
        .to_owned();
    assert!(pair.ends_with(",68,0,2"), "{pair}");
    assert_eq!(browser.texts("#comparison p")[0], summary);
    // Four budgets, 7 points, and 70% less of everything.
    assert_eq!(
        browser.texts("#comparison tr:nth-child(4) td"),
        ["Lang-4", "3.91", "23.51", "-19.60", "", "0.00", "0.029", TOOLS[1]]
    );
    browser.select("second", "x");
    assert_eq!(browser.texts("#comparison th")[1..3], [TOOLS[1], "x"]);
}

fn a_crowded_report_holds(browser: &mut dyn Browser) {
    let desk = Desk::new();
    write_report(&desk);
    labels_stay_apart(browser, &desk);
    print_keeps_every_column(browser);
    a_phone_keeps_the_names_in_view(browser);
    what_is_missing_says_so_and_sorts_last(browser, &desk);
    the_address_holds_all_choices(browser, &desk);
    two_tools_are_compared(browser, &desk);
}

#[test]
fn a_crowded_report_holds_in_chromium() {
    let mut browser = Chromium::start();
    a_crowded_report_holds(&mut browser);
    assert!(browser.complaints.is_empty(), "{:?}", browser.complaints);
}

#[test]
fn a_crowded_report_holds_in_firefox() {
    a_crowded_report_holds(&mut Firefox::start());
}

#[test]
#[ignore = "needs ../shared/transcripts; .ci/run runs it when that is there"]
fn shared_twelve_tools_keep_their_labels_apart() {
    let desk = Desk::new();
    desk.write("t.csv", std::fs::read(format!("{SHARED}/twelve-tools.csv")).unwrap());
    desk.joust("report t.csv --out r.html --export parts");
    labels_stay_apart(&mut Chromium::start(), &desk);
    labels_stay_apart(&mut Firefox::start(), &desk);
}
