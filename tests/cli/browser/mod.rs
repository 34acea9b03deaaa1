//! Real browsers, behind one interface.

mod chromium;
mod firefox;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

pub use chromium::Chromium;
pub use firefox::Firefox;

pub trait Browser {
    fn navigate(&mut self, url: &str);
    fn evaluate(&mut self, expression: &str) -> Value;
    fn resize(&mut self, width: u32);
    /// The Tab key, or with Shift.
    fn tab(&mut self, is_backwards: bool);
    /// On A4, as a PDF in Base64.
    fn print(&mut self) -> Value;

    /// Loads the page anew. `address` is empty, or begins with `#`.
    fn open(&mut self, page: &Path, address: &str) {
        self.navigate("about:blank");
        self.until("location.protocol == 'about:'");
        self.navigate(&format!("file://{}{address}", page.display()));
        self.until("location.protocol == 'file:' && document.readyState == 'complete'");
    }

    fn until(&mut self, condition: &str) {
        crate::support::eventually(condition, || self.evaluate(condition) == true);
    }

    fn click(&mut self, selector: &str) {
        self.evaluate(&format!("document.querySelector({selector:?}).click()"));
    }

    fn select(&mut self, name: &str, value: &str) {
        let select = format!("document.querySelector('select[name={name}]')");
        self.evaluate(&format!("Object.assign({select}, {{value: {value:?}}}).dispatchEvent(new Event('change'))"));
    }

    fn strings(&mut self, expression: &str) -> Vec<String> {
        serde_json::from_value(self.evaluate(expression)).unwrap()
    }

    fn texts(&mut self, selector: &str) -> Vec<String> {
        self.strings(&format!("[...document.querySelectorAll({selector:?})].map(it => it.textContent)"))
    }

    fn address(&mut self) -> String {
        self.evaluate("location.hash").as_str().unwrap().to_owned()
    }

    /// The text that is on the paper of each page.
    fn printed_pages(&mut self) -> Vec<String> {
        let pdf = BASE64_STANDARD.decode(self.print().as_str().unwrap()).unwrap();
        let text = duct::cmd!("pdftotext", "-layout", "-", "-").stdin_bytes(pdf).read().unwrap();
        text.split('\x0c').map(str::to_owned).collect()
    }
}
