//! JSON-RPC 2.0 messages, one to a line.

use std::io::{self, BufRead, Read};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::MAX_FRAME_BYTES;

#[derive(Debug, PartialEq)]
pub enum Frame {
    Call(Call),
    Answer { id: Value, outcome: Outcome },
}

/// A request, or without `id` a notification.
#[derive(Debug, PartialEq)]
pub struct Call {
    pub id: Option<Value>,
    pub method: String,
    pub params: Value,
}

pub type Outcome = Result<Value, Failure>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub code: i32,
    pub message: String,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub data: Value,
}

impl Failure {
    pub const UNREADABLE: i32 = -32700;
    pub const UNKNOWN_METHOD: i32 = -32601;
    pub const BAD_PARAMS: i32 = -32602;
    pub const FAILED: i32 = -32000;
    pub const NOT_GREETED: i32 = -32002;

    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: Value::Null }
    }

    fn too_large(code: i32) -> Self {
        Self::new(code, format!("the message is larger than {} MB", MAX_FRAME_BYTES >> 20))
    }
}

impl Frame {
    /// The next frame, or `None` at the end. A line that is no frame costs only itself.
    pub fn read(input: &mut impl BufRead) -> io::Result<Option<Result<Self, Failure>>> {
        let mut line = Vec::new();
        input.take(MAX_FRAME_BYTES as u64).read_until(b'\n', &mut line)?;
        if line.ends_with(b"\n") {
            return Ok(Some(Self::parse(&line)));
        }
        // A short line without its end is from a writer that was killed.
        let is_too_large = line.len() == MAX_FRAME_BYTES && input.skip_until(b'\n')? > 0;
        Ok(is_too_large.then(|| Err(Failure::too_large(Failure::UNREADABLE))))
    }

    fn parse(line: &[u8]) -> Result<Self, Failure> {
        #[derive(Deserialize)]
        struct Fields {
            id: Option<Value>,
            method: Option<String>,
            #[serde(default)]
            params: Value,
            #[serde(default)]
            result: Value,
            error: Option<Failure>,
        }
        let unreadable =
            |cause: &dyn ToString| Failure::new(Failure::UNREADABLE, cause.to_string());
        match serde_json::from_slice(line).map_err(|error| unreadable(&error))? {
            Fields { id, method: Some(method), params, .. } => {
                Ok(Self::Call(Call { id, method, params }))
            }
            Fields { id: Some(id), result, error, .. } => {
                Ok(Self::Answer { id, outcome: error.map_or(Ok(result), Err) })
            }
            _ => Err(unreadable(&"a frame needs a method or an id")),
        }
    }

    /// The line to send.
    pub fn encode(&self) -> Result<String, Failure> {
        let message = match self {
            Self::Call(Call { id, method, params }) => {
                json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
            }
            Self::Answer { id, outcome: Ok(result) } => {
                json!({"jsonrpc": "2.0", "id": id, "result": result})
            }
            Self::Answer { id, outcome: Err(error) } => {
                json!({"jsonrpc": "2.0", "id": id, "error": error})
            }
        };
        let line = format!("{message}\n");
        if line.len() > MAX_FRAME_BYTES {
            Err(Failure::too_large(Failure::FAILED))
        } else {
            Ok(line)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PING: &[u8] = b"{\"id\":1,\"method\":\"ping\"}\r\n";

    fn readable(mut bytes: &[u8]) -> Vec<bool> {
        std::iter::from_fn(|| Frame::read(&mut bytes).unwrap()).map(|frame| frame.is_ok()).collect()
    }

    #[test]
    fn an_oversized_or_deeply_nested_frame_costs_only_itself() {
        let huge = format!("{{\"method\":\"{}\"}}\n", "x".repeat(MAX_FRAME_BYTES));
        let deep = format!("{{\"method\":\"m\",\"params\":{}}}\n", "[".repeat(100_000));

        assert_eq!(
            readable(&[huge.as_bytes(), deep.as_bytes(), PING].concat()),
            [false, false, true]
        );
    }

    #[test]
    fn half_a_frame_from_a_killed_writer_is_the_end() {
        assert_eq!(readable(&[PING, &PING[..10]].concat()), [true]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_survives_the_trip(text in any::<String>()) {
            let frame = Frame::Answer { id: json!(1), outcome: Ok(json!(format!("{text}\n"))) };
            let line = frame.encode().unwrap();
            prop_assert_eq!(Frame::read(&mut line.as_bytes()).unwrap(), Some(Ok(frame)));
        }

        #[test]
        fn the_frame_after_any_rubbish_is_read(rubbish in any::<Vec<u8>>()) {
            prop_assert_eq!(readable(&[&rubbish[..], b"\n", PING].concat()).pop(), Some(true));
        }
    }
}
