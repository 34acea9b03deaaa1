//! A model's service on the loopback, whose behaviour a test chooses.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Seen {
    pub path: String,
    pub key: String,
    /// The header `anthropic-beta`.
    pub beta: String,
    pub body: Value,
}

impl Seen {
    /// Whether it is joust's own request, before the trials.
    pub fn is_probe(&self) -> bool {
        self.last_message() == "Say OK."
    }

    pub fn last_message(&self) -> &str {
        (self.body["messages"].as_array().or(self.body["input"].as_array()))
            .and_then(|all| all.last()?["content"].as_str())
            .unwrap_or_default()
    }
}

pub enum Reply {
    Body(u16, String),
    /// The data of each event.
    Stream(Vec<String>),
    /// The connection is closed after these events.
    CutStream(Vec<String>),
    Silence,
    /// Only comments follow these events, for as long as the connection lasts.
    StalledStream(Vec<String>),
}

pub struct FakeService {
    pub port: u16,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl FakeService {
    pub fn start(behaviour: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let service = Self { port: listener.local_addr().unwrap().port(), seen: Arc::default() };
        let seen = service.seen.clone();
        let answer = Arc::new(move |request: Seen| {
            seen.lock().unwrap().push(request.clone());
            behaviour(&request)
        });
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let answer = answer.clone();
                thread::spawn(move || serve(&socket, &*answer));
            }
        });
        service
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/v1", self.port)
    }

    /// Without the probes.
    pub fn requests(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().iter().filter(|request| !request.is_probe()).cloned().collect()
    }
}

fn serve(mut socket: &TcpStream, answer: &dyn Fn(Seen) -> Reply) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut input = BufReader::new(socket);
    loop {
        let head: Vec<String> = (&mut input).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
        let header = |name: &str| {
            let mut fields = head.iter().filter_map(|line| line.split_once(": "));
            fields.find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
        };
        let mut body = vec![0; header("content-length").parse().unwrap_or(0)];
        input.read_exact(&mut body)?;
        let is_anthropic = !header("anthropic-version").is_empty();
        let key = header(if is_anthropic { "x-api-key" } else { "authorization" }).trim_start_matches("Bearer ").into();
        let beta = header("anthropic-beta").into();
        let stream = |events: Vec<String>| {
            let chunk = |data: &String| {
                let kind = is_anthropic.then(|| serde_json::from_str::<Value>(data).ok()).flatten();
                let name = kind.and_then(|event| Some(format!("event: {}\n", event["type"].as_str()?)));
                let event = format!("{}data: {data}\n\n", name.unwrap_or_default());
                format!("{:x}\r\n{event}\r\n", event.len())
            };
            let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";
            head.to_owned() + &events.iter().map(chunk).collect::<String>()
        };
        let text = match answer(Seen {
            path: path.into(),
            key,
            beta,
            body: serde_json::from_slice(&body).unwrap_or_default(),
        }) {
            Reply::Body(status, body) => {
                format!(
                    "HTTP/1.1 {status} X\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
                    body.len()
                )
            }
            Reply::Stream(events) => stream(events) + "0\r\n\r\n",
            Reply::CutStream(events) => return socket.write_all(stream(events).as_bytes()),
            Reply::StalledStream(events) => {
                socket.write_all(stream(events).as_bytes())?;
                loop {
                    socket.write_all(b"3\r\n:\n\n\r\n")?;
                    thread::sleep(Duration::from_millis(100));
                }
            }
            Reply::Silence => return io::copy(&mut input, &mut io::sink()).map(drop),
        };
        socket.write_all(text.as_bytes())?;
    }
}

pub fn error(status: u16, message: &str) -> Reply {
    Reply::Body(status, json!({"error": {"message": message}}).to_string())
}

pub fn chunk(delta: Value, finish: Option<&str>) -> String {
    json!({"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
        .to_string()
}

/// Answers as the request asks. Each answer takes 10 tokens in and 5 out, and a stream says so only if it is asked to.
pub fn says(request: &Seen, text: &str) -> Reply {
    let (body, usage) = (&request.body, json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}));
    let reply = if request.path.ends_with("/embeddings") {
        json!({"data": [{"index": 0, "embedding": [0.5, 0.25]}], "usage": {"prompt_tokens": 10, "total_tokens": 10}})
    } else if request.path.ends_with("/responses") {
        let message =
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]});
        json!({"object": "response", "output": [message], "usage": {"input_tokens": 10, "output_tokens": 5}})
    } else if body["stream"] == true {
        let letters: Vec<char> = text.chars().collect();
        let mut events: Vec<String> =
            letters.chunks(4).map(|it| chunk(json!({"content": String::from_iter(it)}), None)).collect();
        events.push(chunk(json!({}), Some("stop")));
        let asks_for_usage = body["stream_options"]["include_usage"] == true;
        events.extend(asks_for_usage.then(|| json!({"choices": [], "usage": usage}).to_string()));
        events.push("[DONE]".into());
        return Reply::Stream(events);
    } else {
        let function = json!({"name": body["tools"][0]["function"]["name"], "arguments": "{\"line\": 7}"});
        let call = json!({"id": "1", "type": "function", "function": function});
        let message = match body["tools"] {
            Value::Null => json!({"role": "assistant", "content": text}),
            _ => json!({"role": "assistant", "content": null, "tool_calls": [call]}),
        };
        json!({"model": body["model"], "choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage})
    };
    Reply::Body(200, reply.to_string())
}
