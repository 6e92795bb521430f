use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Reply, Server};

const DONE: &str = "data: [DONE]\n\n";

/// A model that speaks the chat protocol and replies with the steps that it is given, in order.
/// Reviews have a script of their own, and are empty once it is over.
pub struct ScriptedModel {
    pub server: Server,
    steps: Arc<Mutex<VecDeque<Step>>>,
    reviews: Arc<Mutex<VecDeque<Step>>>,
}

#[derive(Clone)]
pub enum Step {
    /// Text in these pieces, and then calls by name with raw arguments.
    Reply {
        text: Vec<String>,
        calls: Vec<(String, String)>,
        finish: &'static str,
    },
    /// Starts to answer and never ends.
    Hang,
    Raw(Reply),
}

/// Streams the text a few characters at a time.
pub fn say(text: &str) -> Step {
    let pieces = text.chars().collect::<Vec<_>>().chunks(3).map(String::from_iter).collect();
    Step::Reply { text: pieces, calls: Vec::new(), finish: "stop" }
}

pub fn call(tool: &str, arguments: Value) -> Step {
    Step::calls(&[(tool, &arguments.to_string())], "tool_calls")
}

/// Returns a review whose items, numbered from 1, each name one cell such as `t1:2:sales`.
pub fn submit_review(cells: &[&str]) -> Step {
    let figures: Vec<_> =
        cells.iter().zip(1..).map(|(cell, id)| json!({"id": id, "cells": [cell]})).collect();
    call("submit_review", json!({"figures": figures}))
}

pub fn is_review_request(request: &Value) -> bool {
    request["tools"][0]["function"]["name"] == "submit_review"
}

impl Step {
    pub fn calls(calls: &[(&str, &str)], finish: &'static str) -> Self {
        let calls = calls.iter().map(|&(name, arguments)| (name.to_owned(), arguments.to_owned())).collect();
        Self::Reply { text: Vec::new(), calls, finish }
    }

    /// Ends a reply with these token counts.
    pub fn using(self, usage: Value) -> Self {
        let mut reply = self.into_reply();
        let counts = format!("data: {}\n\n{DONE}", json!({"choices": [], "usage": usage}));
        reply.body = String::from_utf8(reply.body).unwrap().replace(DONE, &counts).into();
        Self::Raw(reply)
    }

    pub fn refusal(status: u16, message: &str) -> Self {
        Self::Raw(Reply::json(json!({"error": {"message": message}})).status(status))
    }

    pub fn into_reply(self) -> Reply {
        let event = |delta: Value, finish: Option<&str>| {
            format!(
                "data: {}\n\n",
                json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
            )
        };
        let stream = |body: String| Reply::text(body).header("content-type", "text/event-stream");
        match self {
            Self::Raw(reply) => reply,
            Self::Hang => Reply { hangs: true, ..stream(event(json!({"content": "Well"}), None)) },
            Self::Reply { text, calls, finish } => {
                let text = text.iter().map(|piece| json!({"content": piece}));
                let calls = calls.iter().enumerate().map(|(index, (name, arguments))| {
                    let function = json!({"name": name, "arguments": arguments});
                    json!({"tool_calls": [{"index": index, "id": format!("call_{index}"), "function": function}]})
                });
                let events: String = text.chain(calls).map(|delta| event(delta, None)).collect();
                stream(events + &event(json!({}), Some(finish)) + DONE)
            }
        }
    }
}

impl ScriptedModel {
    pub fn start() -> Self {
        let [steps, reviews] = <[Arc<Mutex<VecDeque<Step>>>; 2]>::default();
        let (script, review_script) = (steps.clone(), reviews.clone());
        let server = Server::start(move |seen| {
            let step = match serde_json::from_slice(&seen.body).is_ok_and(|body| is_review_request(&body)) {
                true => review_script.lock().unwrap().pop_front().unwrap_or_else(|| submit_review(&[])),
                false => script
                    .lock()
                    .unwrap()
                    .pop_front()
                    .unwrap_or_else(|| Step::refusal(400, "the script is over")),
            };
            step.into_reply()
        });
        Self { server, steps, reviews }
    }

    pub fn script(&self, steps: impl IntoIterator<Item = Step>) {
        self.steps.lock().unwrap().extend(steps);
    }

    pub fn script_reviews(&self, steps: impl IntoIterator<Item = Step>) {
        self.reviews.lock().unwrap().extend(steps);
    }

    /// Returns the requests other than reviews.
    pub fn requests(&self) -> Vec<Value> {
        self.parse_requests().filter(|request| !is_review_request(request)).collect()
    }

    pub fn get_review_requests(&self) -> Vec<Value> {
        self.parse_requests().filter(is_review_request).collect()
    }

    fn parse_requests(&self) -> impl Iterator<Item = Value> {
        self.server.seen().into_iter().map(|seen| serde_json::from_slice(&seen.body).unwrap())
    }

    /// The names of the tools in the last request.
    pub fn offered(&self) -> Vec<String> {
        let tools = self.requests().pop().unwrap()["tools"].take();
        tools
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["function"]["name"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The contents of the last request's messages in this role.
    pub fn messages(&self, role: &str) -> Vec<String> {
        let messages = self.requests().pop().unwrap()["messages"].take();
        let in_role = messages.as_array().unwrap().iter().filter(|message| message["role"] == role);
        in_role.map(|message| message["content"].as_str().unwrap_or_default().to_owned()).collect()
    }
}
