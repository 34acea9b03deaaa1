//! The HTTP that a tool speaks with its gateway.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::stream;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tracing::debug;

use super::dialect::Endpoint;
use super::refusal::Refusal;
use super::relay::Relay;
use super::reply::ToolReply;
use super::request::ModelRequest;
use super::service::ModelService;

const MAX_REQUEST: usize = 16 << 20;
/// Further ones wait their turn.
const MAX_OPEN_REQUESTS: usize = 64;
const MAX_CONNECTIONS: usize = 256;

type ResponseBody = UnsyncBoxBody<Bytes, Infallible>;

pub struct GatewayServer {
    pub relay: Relay,
    service: ModelService,
    /// The key that a request must bear, if other programs than the tool can reach the port.
    required_key: Option<String>,
    open_requests: Arc<Semaphore>,
}

/// The tool waits for its model as long as one of these exists.
struct Waiting {
    server: Arc<GatewayServer>,
    _turn: OwnedSemaphorePermit,
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.server.relay.journal().meter.end_wait(Instant::now());
    }
}

impl GatewayServer {
    pub fn new(relay: Relay, service: ModelService, required_key: Option<String>) -> Arc<Self> {
        Arc::new(Self { relay, service, required_key, open_requests: Arc::new(Semaphore::new(MAX_OPEN_REQUESTS)) })
    }

    /// Never ends by itself. Each connection is closed when the trial ends.
    pub async fn serve(self: Arc<Self>, listener: TcpListener) {
        let connections = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        while let Ok(place) = connections.clone().acquire_owned().await {
            let Ok((socket, _)) = listener.accept().await else {
                // Perhaps joust has too many files open just now.
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            };
            // Without it an event is only a little later.
            let _ = socket.set_nodelay(true);
            let server = self.clone();
            self.relay.calls.spawn(async move {
                let service = service_fn(|request| server.clone().respond(request));
                let connection = http1::Builder::new().serve_connection(TokioIo::new(socket), service);
                // A connection that the tool breaks is its own affair.
                server.relay.trial_ended.run_until_cancelled(connection).await;
                drop(place);
            });
        }
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<ResponseBody>, Infallible> {
        let turn = self.open_requests.clone().acquire_owned().await.expect("the semaphore is never closed");
        self.relay.journal().meter.begin_wait(Instant::now());
        let waiting = Waiting { server: self.clone(), _turn: turn };
        let reply = self.route(request).await.unwrap_or_else(|refusal| {
            debug!("gateway: refused: {}", refusal.message);
            self.relay.journal().note_refusal(&refusal);
            refusal.into()
        });
        // The gateway has made all the retries that make sense.
        let response = Response::builder().header("x-should-retry", "false");
        let response = match reply {
            ToolReply::Whole { status, body } => {
                response.status(status).header(CONTENT_TYPE, "application/json").body(Full::from(body).boxed_unsync())
            }
            ToolReply::Stream(events) => {
                let frames = stream::unfold((events, waiting), |(mut events, waiting)| async {
                    let frame = Frame::data(Bytes::from(events.recv().await?.on_the_wire()));
                    Some((Ok(frame), (events, waiting)))
                });
                response.header(CONTENT_TYPE, "text/event-stream").body(StreamBody::new(frames).boxed_unsync())
            }
        };
        // Only a stored answer that has been tampered with has a status that HTTP lacks.
        Ok(response.unwrap_or_default())
    }

    async fn route(&self, request: Request<Incoming>) -> Result<ToolReply, Refusal> {
        let (head, body) = request.into_parts();
        debug!("gateway: {} {}", head.method, head.uri.path());
        let body = read_body(body).await?;
        let header = |name| head.headers.get(name)?.to_str().ok();
        let given_key = header("x-api-key").or_else(|| header("authorization")?.strip_prefix("Bearer "));
        let (api, served) = (self.service.api, Endpoint::all_of(self.service.api));
        if self.required_key.as_deref().is_some_and(|key| Some(key) != given_key) {
            let [_, (_, variable), _] = api.placeholders();
            return Err(Refusal::new(401, "invalid_api_key", format!("send the key that is in {variable}")));
        }
        let path = head.uri.path().strip_prefix("/v1/").map(|path| path.trim_matches('/'));
        match served.iter().find(|endpoint| Some(endpoint.path()) == path) {
            Some(&endpoint) if head.method == Method::POST => {
                self.relay.answer(ModelRequest::parse(endpoint, &body)?.with_headers(&head.headers)).await
            }
            None if head.method == Method::GET && path == Some("models") => Ok(self.list_of_models()),
            // Some clients open their connection so.
            None if head.method == Method::HEAD => Ok(ToolReply::Whole { status: 200, body: String::new() }),
            _ => {
                let asked: String = format!("{} {}", head.method, head.uri.path()).chars().take(100).collect();
                let served: String = served.iter().map(|endpoint| format!("POST /v1/{}, ", endpoint.path())).collect();
                let message = format!("{asked:?} is not served for `api: {api}`, only {served}and GET /v1/models");
                Err(Refusal::new(404, "unknown_path", message))
            }
        }
    }

    /// With the fields of both APIs.
    fn list_of_models(&self) -> ToolReply {
        let entry = |name| {
            json!({
                "id": name, "object": "model", "created": 0, "owned_by": "joust",
                "type": "model", "display_name": name, "created_at": "1970-01-01T00:00:00Z",
            })
        };
        let data = Vec::from_iter([&self.service.model].into_iter().chain(&self.service.embedding_model).map(entry));
        ToolReply::Whole { status: 200, body: json!({"object": "list", "data": data, "has_more": false}).to_string() }
    }
}

/// An oversized body is read to its end too, or the client would see a broken connection and not the refusal.
async fn read_body(mut body: Incoming) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|error| Refusal::bad_request(format!("the request is cut short: {error}")))?;
        if bytes.len() <= MAX_REQUEST {
            bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
        }
    }
    if bytes.len() > MAX_REQUEST {
        return Err(Refusal::new(413, "request_too_large", format!("a request may have {} MiB", MAX_REQUEST >> 20)));
    }
    Ok(bytes)
}
