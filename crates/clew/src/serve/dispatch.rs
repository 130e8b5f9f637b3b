//! Decides on which thread each call runs, and keeps one call's failure from harming the rest.

use std::io::BufRead;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::frame::{Call, Failure, Outcome};
use super::peer::Peer;

/// How long the calls that Hermes sent just before it exited may take.
const DRAIN: Duration = Duration::from_secs(5);
/// More slow calls at once than any Hermes makes.
const MAX_SLOW_CALLS: usize = 64;

pub trait Service: Send + Sync + 'static {
    /// A slow call gets a thread of its own. The others run one by one, as they arrived.
    fn is_slow(method: &str) -> bool;

    fn handle(&self, method: &str, params: Value) -> Outcome;
}

/// Serves until the input ends.
pub fn serve<S: Service>(service: S, peer: &Arc<Peer>, input: impl BufRead) {
    let (queue, calls) = mpsc::channel();
    let (drained, is_drained) = mpsc::channel::<()>();
    let worker = Arc::new(Worker { service, peer: peer.clone(), _drained: drained });
    thread::spawn(move || worker.work_through(calls));
    peer.listen(input, move |call| match call {
        Ok(call) => _ = queue.send(call),
        Err(failure) => peer.answer(Value::Null, Err(failure)),
    });
    let deadline = Instant::now() + DRAIN;
    _ = is_drained.recv_timeout(DRAIN);
    peer.flush(deadline.saturating_duration_since(Instant::now()));
}

struct Worker<S> {
    service: S,
    peer: Arc<Peer>,
    /// Dropped when the last call is done.
    _drained: Sender<()>,
}

impl<S: Service> Worker<S> {
    /// Slow calls pass through here too, so that each sees the events sent before it.
    fn work_through(self: Arc<Self>, calls: Receiver<Call>) {
        for call in calls {
            if !S::is_slow(&call.method) {
                self.run(call);
            } else if Arc::strong_count(&self) <= MAX_SLOW_CALLS {
                let worker = self.clone();
                thread::spawn(move || worker.run(call));
            } else {
                let busy = Failure::new(Failure::FAILED, "Clew is busy; try again in a moment");
                self.finish(call.id, &call.method, Err(busy));
            }
        }
    }

    fn run(&self, Call { id, method, params }: Call) {
        let handled =
            panic::catch_unwind(AssertUnwindSafe(|| self.service.handle(&method, params)));
        let outcome = handled.unwrap_or_else(|_| {
            Err(Failure::new(Failure::FAILED, format!("{method} met a bug in Clew; see its log")))
        });
        self.finish(id, &method, outcome);
    }

    fn finish(&self, id: Option<Value>, method: &str, outcome: Outcome) {
        match (id, outcome) {
            (Some(id), outcome) => self.peer.answer(id, outcome),
            (None, Err(failure)) => tracing::warn!("{method}: {}", failure.message),
            (None, Ok(_)) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufReader, PipeReader, PipeWriter, Write, pipe};
    use std::sync::Mutex;
    use std::thread::JoinHandle;

    use clew_runtime::host::HostError;
    use serde_json::json;

    use super::*;
    use crate::serve::frame::Frame;
    use crate::serve::remote::Remote;

    struct Toy {
        host: Arc<Peer>,
        events: Arc<Mutex<Vec<Value>>>,
    }

    impl Service for Toy {
        fn is_slow(method: &str) -> bool {
            method == "ask"
        }

        fn handle(&self, method: &str, params: Value) -> Outcome {
            match method {
                "event" => self.events.lock().unwrap().push(params),
                "panic" => panic!("on purpose"),
                "ask" => {
                    let timeout = Duration::from_millis(params.as_u64().unwrap());
                    return Ok(match self.host.request("question", Value::Null, timeout) {
                        Err(HostError::Failed { status, .. }) => json!(status),
                        answer => answer.unwrap_or_else(|error| json!(error.to_string())),
                    });
                }
                _ => {}
            }
            Ok(json!(*self.events.lock().unwrap()))
        }
    }

    struct Adapter {
        input: PipeWriter,
        output: BufReader<PipeReader>,
        events: Arc<Mutex<Vec<Value>>>,
        engine: JoinHandle<()>,
    }

    impl Adapter {
        fn start() -> Self {
            let ((engine_input, input), (output, engine_output)) =
                (pipe().unwrap(), pipe().unwrap());
            let (peer, events) = (Peer::new(engine_output), Arc::default());
            let toy = Toy { host: peer.clone(), events: Arc::clone(&events) };
            let engine = thread::spawn(move || serve(toy, &peer, BufReader::new(engine_input)));
            Self { input, output: BufReader::new(output), events, engine }
        }

        fn send(&mut self, message: Value) {
            writeln!(self.input, "{message}").unwrap();
        }

        fn exchange(&mut self, message: Value) -> Frame {
            self.send(message);
            self.receive()
        }

        fn receive(&mut self) -> Frame {
            Frame::read(&mut self.output).unwrap().unwrap().unwrap()
        }
    }

    fn answer(id: u32, result: Value) -> Frame {
        Frame::Answer { id: id.into(), outcome: Ok(result) }
    }

    #[test]
    fn a_panic_fails_one_request_and_no_other() {
        let mut adapter = Adapter::start();

        let failed = adapter.exchange(json!({"id": 1, "method": "panic"}));
        assert!(matches!(failed, Frame::Answer { outcome: Err(_), .. }));
        assert_eq!(adapter.exchange(json!({"id": 2, "method": "ping"})), answer(2, json!([])));
    }

    #[test]
    fn turns_go_on_while_a_command_waits_for_hermes() {
        let mut adapter = Adapter::start();

        let question = adapter.exchange(json!({"id": 1, "method": "ask", "params": 60_000}));
        let Frame::Call(Call { id, .. }) = question else { panic!("{question:?}") };
        assert_eq!(adapter.exchange(json!({"id": 2, "method": "ping"})), answer(2, json!([])));

        let error = json!({"code": -32000, "message": "slow down", "data": {"status": 429}});
        assert_eq!(adapter.exchange(json!({"id": id, "error": error})), answer(1, json!(429)));
    }

    #[test]
    fn a_silent_hermes_is_given_up_at_the_deadline() {
        let mut adapter = Adapter::start();

        adapter.exchange(json!({"id": 1, "method": "ask", "params": 1}));
        assert_eq!(adapter.receive(), answer(1, json!("no answer within 0 s")));
    }

    #[test]
    fn events_sent_just_before_hermes_exits_are_handled_in_order() {
        let mut adapter = Adapter::start();

        for number in 0..100 {
            adapter.send(json!({"method": "event", "params": number}));
        }
        drop(adapter.input);
        adapter.engine.join().unwrap();
        assert_eq!(*adapter.events.lock().unwrap(), Vec::from_iter(0..100));
    }
}
