//! Scrolling and the keyboard in a report's large tables, in Chromium and in Firefox.

use crate::browser::{Browser, Chromium, Firefox};
use crate::report_page::{print_keeps_every_column, write_report, write_report_of};
use crate::support::{Desk, assert_has};

fn box_of(table: &str) -> String {
    format!("document.querySelector({table:?}).closest('.scroll')")
}

/// Scrolls, and lets the page see that at once.
fn scroll(browser: &mut dyn Browser, table: &str, left: u32, top: u32) {
    browser.evaluate(&format!(
        "(box => (box.scrollTo({left}, {top}), box.dispatchEvent(new Event('scroll'))))({})",
        box_of(table)
    ));
}

fn a_phone_shows_no_part_of_a_figure_and_says_where_a_table_goes_on(browser: &mut dyn Browser) {
    browser.resize(360);
    let (table, hint) = (
        "#subjects-table",
        format!("getComputedStyle({}.parentElement, '::after').content", box_of("#subjects-table")),
    );
    browser.until(&format!("{}.parentElement.dataset.ways == 'right below'", box_of(table)));
    assert_has(&browser.evaluate(&hint).to_string(), "more");
    // Each figure is wholly left of where the names and their cover end, or wholly right of it.
    let cut = "(row => [...row.querySelectorAll('.number')].filter(cell => {
        const [name, range] = [row.querySelector('.name'), document.createRange()];
        const edge = name.getBoundingClientRect().right + parseFloat(getComputedStyle(name, '::after').width);
        range.selectNodeContents(cell);
        return range.getBoundingClientRect().left < edge - 1 && range.getBoundingClientRect().right > edge + 1;
    }).length)(document.querySelector('#subjects-table tbody tr'))";
    for left in (0..200).step_by(7) {
        scroll(browser, table, left, 0);
        assert_eq!(browser.evaluate(cut), 0, "at {left}");
    }
    scroll(browser, table, 99_999, 99_999);
    assert_eq!(browser.evaluate(&format!("{}.parentElement.dataset.ways", box_of(table))), "left above");
    browser.resize(1280);
}

fn a_table_that_changes_shows_its_top(browser: &mut dyn Browser) {
    type Change = fn(&mut dyn Browser);
    let changes: [(&str, Change); 4] = [
        ("#subjects-table", |it| it.click("#subjects-table th:nth-child(2) button")),
        ("#trial-list table", |it| it.click("#trial-list th:nth-child(6) button")),
        ("#trial-list table", |it| it.select("budget", "60")),
        ("#trial-list table", |it| it.click("#subjects-table td a")),
    ];
    for (table, change) in changes {
        scroll(browser, table, 0, 300);
        assert_eq!(browser.evaluate(&format!("{}.scrollTop > 0", box_of(table))), true);
        change(browser);
        assert_eq!(browser.evaluate(&format!("{}.scrollTop", box_of(table))), 0, "{table}");
    }
}

fn nothing_is_cut_without_a_word(browser: &mut dyn Browser) {
    assert_eq!(browser.texts("#places-table th")[12..14], ["place 10", "place 11 or later"]);
    assert_eq!(
        browser.evaluate(&format!("(box => box.scrollWidth - box.clientWidth)({})", box_of("#trial-list table"))),
        0
    );
    let is_cut = "[...document.querySelectorAll('select')].some(it => { const width = it.offsetWidth; it.style.maxWidth = 'none'; return it.offsetWidth > width; })";
    assert_eq!(browser.evaluate(is_cut), false);
    browser.click("button[name=previous]");
    assert_has(&browser.texts("#trial-list .note")[0], "1 to 200 of");
}

fn the_keyboard_keeps_its_place(browser: &mut dyn Browser, desk: &Desk) {
    let link = "#trial-list tr:nth-child(90) a";
    for address in ["", "#trials"] {
        browser.open(&desk.path("r.html"), address);
        browser.click(link);
        browser.evaluate("history.back()");
        browser.until("!document.getElementById('overview').hidden && (setTimeout(() => document.body.dataset.later = 1, 300), !!document.body.dataset.later)");
        assert_eq!(browser.evaluate(&format!("document.activeElement.matches({link:?})")), true, "{address}");
    }
    let is_in_view = "document.activeElement.getBoundingClientRect().top >= document.querySelector('#trial-list th').getBoundingClientRect().bottom - 1";
    for _ in 0..30 {
        browser.tab(true);
        assert_eq!(browser.evaluate(is_in_view), true);
    }
    browser.evaluate("document.querySelector('#subjects-table td a').focus()");
    browser.evaluate("['ArrowRight', 'ArrowDown'].forEach(key => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true})))");
    assert_eq!(
        browser.evaluate("document.activeElement.matches('#subjects-table tr:nth-child(2) td:nth-child(2) a')"),
        true
    );
    browser.tab(false);
    assert_eq!(browser.evaluate("document.activeElement.closest('section').id"), "comparison");
}

fn large_tables_hold(browser: &mut dyn Browser) {
    let desk = Desk::new();
    write_report(&desk);
    browser.resize(1280);
    browser.open(&desk.path("r.html"), "");
    nothing_is_cut_without_a_word(browser);
    a_phone_shows_no_part_of_a_figure_and_says_where_a_table_goes_on(browser);
    a_table_that_changes_shows_its_top(browser);
    the_keyboard_keeps_its_place(browser, &desk);

    let names = Vec::from_iter((1..=16).map(|number| format!("t{number}")));
    write_report_of(&desk, &Vec::from_iter(names.iter().map(String::as_str)));
    browser.open(&desk.path("r.html"), "");
    print_keeps_every_column(browser);
}

#[test]
fn large_tables_hold_in_chromium() {
    let mut browser = Chromium::start();
    large_tables_hold(&mut browser);
    assert!(browser.complaints.is_empty(), "{:?}", browser.complaints);
}

#[test]
fn large_tables_hold_in_firefox() {
    large_tables_hold(&mut Firefox::start());
}
