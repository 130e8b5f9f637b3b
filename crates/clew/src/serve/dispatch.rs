//! Decides on which thread each call runs, and keeps one call's failure from harming the rest.

use std::collections::{HashMap, VecDeque};
use std::io::BufRead;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use clew_runtime::guard;
use serde_json::Value;

use super::frame::{Call, Failure, Outcome};
use super::peer::Peer;

/// How long the calls that Hermes sent just before it exited may take.
const DRAIN: Duration = Duration::from_secs(5);
/// Each has a thread while it has calls. A further chat waits until one of them has none.
const MAX_BUSY_CHATS: usize = 128;
const MAX_THREADS: usize = MAX_BUSY_CHATS + 64;

pub trait Service: Send + Sync + 'static {
    fn order(method: &str, params: &Value) -> Order;

    fn handle(&self, method: &str, params: Value) -> Outcome;
}

/// Which earlier calls a call has to wait for.
pub enum Order {
    /// None, and later calls wait for it.
    AtOnce,
    /// Those of this chat.
    InChat(String),
    /// Those of this chat, whose later calls do not wait for it.
    Slow(String),
    /// Those of every chat, slow ones aside.
    AfterAll,
}

/// Serves until the input ends.
pub fn serve<S: Service>(service: S, peer: &Arc<Peer>, input: impl BufRead) {
    let (queue, calls) = mpsc::channel();
    let (drained, is_drained) = mpsc::channel::<()>();
    let (chats, freed) = Default::default();
    let worker = Arc::new(Worker { service, peer: peer.clone(), chats, freed, _drained: drained });
    thread::spawn(move || calls.into_iter().for_each(|call| worker.dispatch(call)));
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
    /// The waiting calls of each chat that has a thread.
    chats: Mutex<HashMap<String, VecDeque<Queued>>>,
    freed: Condvar,
    /// Dropped when the last call is done.
    _drained: Sender<()>,
}

/// A call that is in several queues runs when the last of them reaches it.
struct Queued {
    call: Arc<Call>,
    is_slow: bool,
}

impl<S: Service> Worker<S> {
    fn dispatch(self: &Arc<Self>, call: Call) {
        let (order, call) = (S::order(&call.method, &call.params), Arc::new(call));
        match order {
            Order::AtOnce => self.start(Queued { call, is_slow: false }),
            Order::InChat(chat) => self.enqueue(chat, Queued { call, is_slow: false }),
            Order::Slow(chat) => self.enqueue(chat, Queued { call, is_slow: true }),
            Order::AfterAll => {
                for queue in guard(&self.chats).values_mut() {
                    queue.push_back(Queued { call: Arc::clone(&call), is_slow: false });
                }
                self.start(Queued { call, is_slow: false });
            }
        }
    }

    fn enqueue(self: &Arc<Self>, chat: String, queued: Queued) {
        let is_full =
            |all: &mut HashMap<_, _>| all.len() >= MAX_BUSY_CHATS && !all.contains_key(&chat);
        let chats = self.freed.wait_while(guard(&self.chats), is_full);
        let mut chats = chats.unwrap_or_else(PoisonError::into_inner);
        if let Some(queue) = chats.get_mut(&chat) {
            return queue.push_back(queued);
        }
        chats.insert(chat.clone(), [queued].into());
        let worker = Arc::clone(self);
        thread::spawn(move || {
            std::iter::from_fn(|| worker.next(&chat)).for_each(|it| worker.start(it))
        });
    }

    /// `None` ends the chat's thread.
    fn next(&self, chat: &str) -> Option<Queued> {
        let mut chats = guard(&self.chats);
        let next = chats.get_mut(chat)?.pop_front();
        if next.is_none() {
            chats.remove(chat);
            self.freed.notify_one();
        }
        next
    }

    fn start(self: &Arc<Self>, Queued { call, is_slow }: Queued) {
        let Some(call) = Arc::into_inner(call) else { return };
        if !is_slow {
            self.run(call);
        } else if Arc::strong_count(self) <= MAX_THREADS {
            let worker = Arc::clone(self);
            thread::spawn(move || worker.run(call));
        } else {
            let busy = Failure::new(Failure::FAILED, "Clew is busy; try again in a moment");
            self.finish(call.id, &call.method, Err(busy));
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
        fn order(method: &str, _: &Value) -> Order {
            match method {
                "ask" => Order::Slow("a".into()),
                "block" => Order::InChat("b".into()),
                "ping" => Order::AfterAll,
                _ => Order::InChat("a".into()),
            }
        }

        fn handle(&self, method: &str, params: Value) -> Outcome {
            match method {
                "event" => self.events.lock().unwrap().push(params),
                "panic" => panic!("on purpose"),
                "ask" | "block" => {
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
    fn a_busy_chat_holds_up_no_other_but_a_ping_waits_for_it() {
        let mut adapter = Adapter::start();

        let question = adapter.exchange(json!({"id": 1, "method": "block", "params": 60_000}));
        let Frame::Call(Call { id, .. }) = question else { panic!("{question:?}") };
        adapter.send(json!({"id": 2, "method": "ping"}));
        let event = json!({"id": 3, "method": "event", "params": 7});
        assert_eq!(adapter.exchange(event), answer(3, json!([7])));

        assert_eq!(adapter.exchange(json!({"id": id, "result": 0})), answer(1, json!(0)));
        assert_eq!(adapter.receive(), answer(2, json!([7])));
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
