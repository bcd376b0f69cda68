//! Plays an editor, over the binary's standard input and output.

use std::io::BufReader;
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification, Request, RequestId, Response};
use serde_json::{Value, json};

use crate::support::{Scratch, command};

/// Only so that a broken server fails a test instead of hanging it.
const GIVE_UP: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: Scratch,
    server: Child,
    input: ChildStdin,
    output: Receiver<Message>,
    /// Received, but not yet asked for.
    unread: Vec<Message>,
    counter: i32,
}

/// The position of `part` in `text`, in UTF-16 units. A `|` in `part` marks a place inside it.
pub fn position(text: &str, part: &str) -> Value {
    let at = text.find(&part.replace('|', "")).unwrap() + part.find('|').unwrap_or(0);
    let line = text[..at].rsplit('\n').next().unwrap();
    json!({ "line": text[..at].matches('\n').count(), "character": line.encode_utf16().count() })
}

pub fn range(text: &str, part: &str) -> Value {
    json!({ "start": position(text, part), "end": position(text, &format!("{part}|")) })
}

impl Editor {
    pub fn start() -> Self {
        Self::with(json!({}))
    }

    pub fn with(capabilities: Value) -> Self {
        let folder = Scratch::new();
        let mut server =
            command(folder.path()).arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut stdout) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, output) = channel();
        thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut stdout).ok()?).try_for_each(|message| sender.send(message).ok())
        });
        let mut editor = Self { folder, server, input, output, unread: Vec::new(), counter: 0 };
        editor.ask("initialize", json!({ "capabilities": capabilities }));
        editor.tell("initialized", json!({}));
        editor
    }

    /// `name` is as it stands in a URI, with any escapes.
    pub fn uri(&self, name: &str) -> String {
        format!("file:///{}/{name}", self.folder.path().to_str().unwrap().replace('\\', "/").trim_start_matches('/'))
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    pub fn send(&mut self, method: &str, params: Value) -> i32 {
        self.counter += 1;
        Message::from(Request::new(self.counter.into(), method.into(), params)).write(&mut self.input).unwrap();
        self.counter
    }

    pub fn wait_for<T>(&mut self, pick: impl Fn(&Message) -> Option<T>) -> T {
        loop {
            if let Some((index, picked)) = self.unread.iter().enumerate().find_map(|(i, m)| Some((i, pick(m)?))) {
                self.unread.remove(index);
                return picked;
            }
            let message = self.output.recv_timeout(GIVE_UP);
            self.unread.push(message.unwrap_or_else(|error| panic!("{error}, after {:#?}", self.unread)));
        }
    }

    /// The result, or the error's code.
    pub fn response(&mut self, request: i32) -> Result<Value, i32> {
        self.wait_for(|message| match message {
            Message::Response(Response { id, response_result }) if *id == RequestId::from(request) => {
                Some(response_result.clone().map_err(|error| error.code))
            }
            _ => None,
        })
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let request = self.send(method, params);
        self.response(request).unwrap()
    }

    /// Sends a `textDocument/` request, and does not wait.
    pub fn send_about(&mut self, name: &str, what: &str, mut params: Value) -> i32 {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.send(&format!("textDocument/{what}"), params)
    }

    pub fn about(&mut self, name: &str, what: &str, params: Value) -> Value {
        let request = self.send_about(name, what, params);
        self.response(request).unwrap()
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let file = json!({ "uri": self.uri(name), "languageId": "combat", "version": 0, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": file }));
    }

    /// Replaces `range`, or everything if it is null.
    pub fn edit(&mut self, name: &str, range: Value, text: &str) {
        self.counter += 1;
        let change = if range.is_null() { json!({ "text": text }) } else { json!({ "range": range, "text": text }) };
        let file = json!({ "uri": self.uri(name), "version": self.counter });
        self.tell("textDocument/didChange", json!({ "textDocument": file, "contentChanges": [change] }));
    }

    pub fn send_for_hints(&mut self, name: &str) -> i32 {
        let all = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 999, "character": 0 } });
        self.send_about(name, "inlayHint", json!({ "range": all }))
    }

    /// Each hint's position and label.
    pub fn hints(&mut self, name: &str) -> Vec<(Value, String)> {
        let request = self.send_for_hints(name);
        let hints = self.response(request).unwrap();
        let hints = hints.as_array().unwrap().iter();
        hints.map(|hint| (hint["position"].clone(), hint["label"].as_str().unwrap().into())).collect()
    }

    pub fn labels(&mut self, name: &str) -> Vec<String> {
        self.hints(name).into_iter().map(|(_, label)| label).collect()
    }

    /// The last diagnostics sent for the file, once its hints show that the server is done with it.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.hints(name);
        let latest = self.unread.iter().rev().find_map(|message| match message {
            Message::Notification(sent) if sent.params["uri"] == self.uri(name) => {
                sent.params["diagnostics"].as_array()
            }
            _ => None,
        });
        latest.unwrap().clone()
    }

    pub fn exit(&mut self) -> Option<i32> {
        self.tell("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
