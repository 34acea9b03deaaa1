//! Language models: the gateway through which a tool reaches one, and what is metered and stored there.
//!
//! `docs/models.md` is the guide. A request passes through `server` (HTTP), `request` (checks) and `relay`. Its answer
//! comes from `forward` and `upstream`, or from `replay`. `journal` tells `meter`, `exchange` and `ledger` of it.

mod conversation;
mod exchange;
mod forward;
mod gateway;
mod journal;
mod key;
mod ledger;
mod meter;
mod probe;
mod refusal;
mod relay;
mod replay;
mod reply;
mod request;
mod server;
mod service;
mod stream;
mod upstream;
mod usage;

pub use conversation::Conversation;
pub use exchange::{Exchange, read_exchanges};
pub use gateway::{AnswerSource, Gateway, MODEL_PLACEHOLDERS, ModelConnection};
pub use key::{ApiKey, KeyVariable};
pub use ledger::{Ledger, LedgerAccount, Spending};
pub use meter::ModelUse;
pub use probe::probe;
pub use replay::StoredAnswers;
pub use service::{Amount, ModelService, ToolModel};
