//! A log of bounded size.

use std::collections::VecDeque;

/// Keeps the start and the end of what it is given.
pub struct BoundedLog {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    half: usize,
    dropped: usize,
}

impl BoundedLog {
    pub fn new(limit: u64) -> Self {
        Self { head: Vec::new(), tail: VecDeque::new(), half: limit as usize / 2, dropped: 0 }
    }

    pub fn append(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(self.half - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(self.half);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = self.head.clone();
        if self.dropped > 0 {
            bytes.extend(format!("\n[joust: {} bytes left out]\n", self.dropped).bytes());
        }
        bytes.extend(&self.tail);
        bytes
    }

    /// The opening lines, for an error message.
    pub fn excerpt(&self) -> String {
        String::from_utf8_lossy(&self.head).lines().take(12).collect::<Vec<_>>().join("\n")
    }
}

/// A stored log, cut to a lower limit.
pub fn shortened(bytes: &[u8], limit: u64) -> Vec<u8> {
    let mut log = BoundedLog::new(limit);
    log.append(bytes);
    log.bytes()
}

#[test]
fn a_long_log_loses_its_middle() {
    let mut log = BoundedLog::new(8);
    ["abc", "defghij", "klm"].iter().for_each(|part| log.append(part.as_bytes()));
    assert_eq!(log.bytes(), b"abcd\n[joust: 5 bytes left out]\njklm");
}
