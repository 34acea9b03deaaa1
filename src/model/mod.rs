//! Language models: the gateway through which a tool reaches one, and what is metered and stored there.
//!
//! `docs/models.md` is the guide. A request passes through `server` (HTTP), `relay` and `allowed`. Its answer comes
//! from `forward` and `upstream`, or from `replay`. `journal` tells `meter`, `exchange` and `ledger` of it. All that
//! differs between the services' formats is in `dialect`.

mod allowed;
mod api;
mod conversation;
mod dialect;
mod exchange;
mod failure;
mod forward;
mod gateway;
mod history;
mod journal;
mod key;
mod ledger;
mod meter;
mod probe;
mod question;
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

pub use api::Api;
pub use conversation::Conversation;
pub use dialect::Endpoint;
pub use exchange::{Exchange, read_exchanges};
pub use gateway::{AnswerSource, Gateway, ModelConnection};
pub use key::KeyVariable;
pub use ledger::{Ledger, LedgerAccount, Spending};
pub use meter::ModelUse;
pub use probe::{ServiceAccess, probe};
pub use question::QuestionForm;
pub use replay::StoredAnswers;
pub use service::{Amount, ModelService, ToolModel};
