//! What the adapter may ask of the engine.

use std::sync::{Arc, Once};

use clew_runtime::{Caller, Event, faults};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::PROTOCOL;
use super::dispatch::{Order, Service};
use super::frame::{Failure, Outcome};
use crate::VERSION;
use crate::cli::chat;
use crate::cli::grammar::UsageError;
use crate::engine::{Delivery, Engine, TurnRequest};

pub struct Methods {
    engine: Arc<Engine>,
    greeted: Once,
}

#[derive(Deserialize)]
struct Hello {
    protocol: u32,
    #[serde(default)]
    long_lived: bool,
}

#[derive(Deserialize)]
struct Delivered {
    caller: Caller,
    receipts: Vec<Delivery>,
}

#[derive(Deserialize)]
struct EventParams {
    caller: Caller,
    event: Event,
}

/// Of a tool, or of a slash command.
#[derive(Deserialize)]
struct Use<Arguments> {
    caller: Caller,
    name: String,
    arguments: Arguments,
}

#[derive(Deserialize)]
struct SkillBlock {
    caller: Caller,
    original: String,
}

#[derive(Deserialize)]
struct SkillBlockSent {
    original: String,
    block: String,
}

#[derive(Deserialize)]
struct Query {
    words: Vec<String>,
}

impl Service for Methods {
    fn order(method: &str, params: &Value) -> Order {
        let chat = params["caller"]["session"].as_str().unwrap_or_default().to_owned();
        match method {
            "hello" | "tools/list" => Order::AtOnce,
            "ping" => Order::AfterAll,
            "tool/call" | "command/run" | "command/query" => Order::Slow(chat),
            _ => Order::InChat(chat),
        }
    }

    fn handle(&self, method: &str, params: Value) -> Outcome {
        let engine = &*self.engine;
        engine.profile.ensure_present().map_err(failure)?;
        if let Some(thread) = params["caller"].get("thread").filter(|thread| !thread.is_null()) {
            engine.profile.note_thread(&read(params["caller"].clone())?, &read(thread.clone())?);
        }
        match method {
            "hello" => self.greet(read(params)?),
            _ if !self.greeted.is_completed() => {
                Err(Failure::new(Failure::NOT_GREETED, "the plugin does not match its engine"))
            }
            "ping" => Ok(Value::Null),
            "turn/start" => Ok(json!(engine.start_turn(&read::<TurnRequest>(params)?))),
            "turn/result" => Ok(json!(engine.advise_on_result(read(params)?))),
            "turn/delivered" => {
                let Delivered { caller, receipts } = read(params)?;
                engine.delivered(&caller, &receipts);
                Ok(Value::Null)
            }
            "call/check" => Ok(json!(engine.check_call(read(params)?))),
            "event" => {
                let EventParams { caller, event } = read(params)?;
                engine.observe(&caller, &event);
                Ok(Value::Null)
            }
            "history/changed" => {
                engine.profile.catch_up_notify().notify();
                Ok(Value::Null)
            }
            "tools/list" => Ok(json!(engine.tools())),
            "skills/block" => {
                let SkillBlock { caller, original } = read(params)?;
                Ok(json!(engine.skill_block(&caller, &original)))
            }
            "skills/sent" => {
                let SkillBlockSent { original, block } = read(params)?;
                engine.book_saving(&original, &block).map(|()| Value::Null).map_err(failure)
            }
            "tool/call" => self.call_tool(read(params)?),
            "command/run" => {
                let Use::<String> { caller, name, arguments } = read(params)?;
                Ok(chat::reply(engine, &caller, &name, &arguments).into())
            }
            "command/query" => chat::query(engine, &read::<Query>(params)?.words).map_err(failure),
            _ => Err(Failure::new(
                Failure::UNKNOWN_METHOD,
                format!("engine {VERSION} has no {method}; run `clew setup`"),
            )),
        }
    }
}

impl Methods {
    pub fn new(engine: Arc<Engine>) -> Self {
        Self { engine, greeted: Once::new() }
    }

    fn greet(&self, Hello { protocol, long_lived }: Hello) -> Outcome {
        if protocol != PROTOCOL {
            let message = format!(
                "Clew's plugin speaks protocol {protocol}, and its engine {VERSION} speaks {PROTOCOL}"
            );
            return Err(Failure::new(Failure::FAILED, message));
        }
        self.greeted.call_once(|| self.engine.start_background(long_lived));
        Ok(json!({"protocol": PROTOCOL, "version": VERSION}))
    }

    fn call_tool(&self, Use { caller, name, arguments }: Use<Value>) -> Outcome {
        Ok(match self.engine.call_tool(&caller, &name, &arguments).map_err(failure)? {
            Some(result) => json!({"offered": true, "result": result}),
            None => json!({"offered": false}),
        })
    }
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, Failure> {
    serde_json::from_value(params)
        .map_err(|error| Failure::new(Failure::BAD_PARAMS, faults::describe(&error.into())))
}

fn failure(error: anyhow::Error) -> Failure {
    let code = if error.is::<UsageError>() { Failure::BAD_PARAMS } else { Failure::FAILED };
    Failure::new(code, faults::describe(&error))
}

#[cfg(test)]
mod tests {
    use clew_runtime::fixtures::Scratch;

    use super::*;

    #[test]
    fn nothing_is_served_to_a_plugin_of_another_protocol() {
        let scratch = Scratch::new();
        let methods = Methods::new(Engine::new(scratch.profile.clone()));

        let refusal = methods.handle("hello", json!({"protocol": PROTOCOL + 1})).unwrap_err();
        assert!(refusal.message.contains(VERSION), "{refusal:?}");
        assert_eq!(methods.handle("tools/list", json!({})).unwrap_err().code, Failure::NOT_GREETED);
    }

    #[test]
    fn a_profile_that_was_moved_away_is_not_brought_back() {
        let scratch = Scratch::new();
        let root = scratch.profile.home().root();
        scratch.write("plugins/clew/plugin.yaml", "");
        let methods = Methods::new(Engine::new(scratch.profile.clone()));
        methods.greeted.call_once(|| ());
        let index = || methods.handle("command/query", json!({"words": ["index"]}));
        _ = index();
        std::fs::remove_dir_all(root).unwrap();
        // As Hermes does, for its log.
        std::fs::create_dir(root).unwrap();

        assert!(index().unwrap_err().message.contains("moved or deleted"));
        assert!(scratch.profile.queue().list().is_err());
        assert_eq!(std::fs::read_dir(root).unwrap().count(), 0);
    }

    #[test]
    fn a_tool_that_is_switched_off_is_left_to_hermes() {
        let scratch = Scratch::new();
        let methods = Methods::new(Engine::new(scratch.profile.clone()));
        let search = || {
            let (caller, name) = (Caller::default(), "session_search".into());
            methods.call_tool(Use { caller, name, arguments: json!({}) }).unwrap()
        };
        assert_eq!(search()["result"]["mode"], "browse");

        scratch.set("search.enabled", false);
        assert_eq!(search(), json!({"offered": false}));
    }
}
