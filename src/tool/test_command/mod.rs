//! `joust-test`, with which a tool tries its tests. The command only sends the tool's files out of its sandbox. joust
//! then runs them as an assessment would, in other sandboxes on the same cores.

mod files;
mod server;
mod summary;

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;

use anyhow::{Context, Result};

pub use server::{TestServer, ToolTask};
pub use summary::TestSummary;

/// Is the command, in the tool's sandbox. `home` is the tool's folder.
pub fn ask(address: SocketAddr, token: &str, home: &Path) -> Result<TestSummary> {
    let mut socket = TcpStream::connect(address)?;
    socket.set_nodelay(true)?;
    socket.write_all(format!("{token}\n").as_bytes())?;
    let mut replies = BufReader::new(&socket).lines();
    let mut reply = || replies.next().context("joust-test works only once the tool has been told its class");
    let sent = files::send(home, serde_json::from_str(&reply()??)?, &socket);
    // If joust has stopped reading, its reply says why.
    reply().and_then(|line| Ok(serde_json::from_str(&line?)?)).or_else(|error| sent.and(Err(error)))
}
