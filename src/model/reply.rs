//! What a tool is to get for a request.

use tokio::sync::mpsc::UnboundedReceiver;

use super::exchange::StreamEvent;
use super::refusal::Refusal;

pub enum ToolReply {
    Whole { status: u16, body: String },
    Stream(UnboundedReceiver<StreamEvent>),
}

impl From<Refusal> for ToolReply {
    fn from(refusal: Refusal) -> Self {
        Self::Whole { status: refusal.status, body: refusal.body() }
    }
}
