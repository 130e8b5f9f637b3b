//! The adapter at the other end of a pipe. It is the engine's [`Host`].

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use clew_runtime::guard;
use clew_runtime::host::HostError;
use serde_json::Value;

use super::frame::{Call, Failure, Frame, Outcome};
use super::remote::Remote;

pub struct Peer {
    outbox: Sender<Outgoing>,
    next_id: AtomicU64,
    /// Who waits for which answer. `None` once the adapter has gone.
    waiting: Mutex<Option<HashMap<u64, Sender<Outcome>>>>,
}

enum Outgoing {
    Line(String),
    /// Hears when all before it is written.
    Mark(Sender<()>),
}

impl Peer {
    /// A thread does the writing, so that a stalled adapter blocks no caller past its deadline.
    pub fn new(mut output: impl Write + Send + 'static) -> Arc<Self> {
        let (outbox, outgoing) = mpsc::channel();
        thread::spawn(move || -> io::Result<()> {
            for item in outgoing {
                match item {
                    Outgoing::Line(line) => {
                        output.write_all(line.as_bytes()).and_then(|()| output.flush())?
                    }
                    Outgoing::Mark(written) => _ = written.send(()),
                }
            }
            Ok(())
        });
        let waiting = Mutex::new(Some(HashMap::new()));
        Arc::new(Self { outbox, next_id: AtomicU64::new(1), waiting })
    }

    /// Hands answers to those who wait, and the rest to `dispatch`, until the input ends.
    pub fn listen(&self, mut input: impl BufRead, mut dispatch: impl FnMut(Result<Call, Failure>)) {
        loop {
            match Frame::read(&mut input) {
                Ok(Some(Ok(Frame::Answer { id, outcome }))) => self.settle(&id, outcome),
                Ok(Some(Ok(Frame::Call(call)))) => dispatch(Ok(call)),
                Ok(Some(Err(failure))) => dispatch(Err(failure)),
                Ok(None) => break,
                Err(error) => break tracing::warn!("cannot read from Hermes: {error}"),
            }
        }
        guard(&self.waiting).take();
    }

    pub fn answer(&self, id: Value, outcome: Outcome) {
        let encode = |outcome| Frame::Answer { id: id.clone(), outcome }.encode();
        match encode(outcome).or_else(|failure| encode(Err(failure))) {
            Ok(line) => _ = self.outbox.send(Outgoing::Line(line)),
            Err(failure) => tracing::warn!("cannot answer: {}", failure.message),
        }
    }

    pub fn flush(&self, timeout: Duration) {
        let (mark, written) = mpsc::channel();
        _ = self.outbox.send(Outgoing::Mark(mark));
        _ = written.recv_timeout(timeout);
    }

    fn settle(&self, id: &Value, outcome: Outcome) {
        // Nobody waits for an answer that comes after its deadline.
        if let Some(waiter) = id.as_u64().and_then(|id| self.forget(id)) {
            _ = waiter.send(outcome);
        }
    }

    fn forget(&self, id: u64) -> Option<Sender<Outcome>> {
        guard(&self.waiting).as_mut()?.remove(&id)
    }
}

impl Remote for Arc<Peer> {
    fn request(&self, method: &str, params: Value, timeout: Duration) -> Result<Value, HostError> {
        let gone = || HostError::Unavailable("it has exited".into());
        let failed = |Failure { message, data, .. }| match data["timed_out"].as_bool() {
            Some(true) => HostError::TimedOut(timeout),
            _ => {
                let status = data["status"].as_u64().and_then(|status| status.try_into().ok());
                HostError::Failed { status, message }
            }
        };
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let call = Call { id: Some(id.into()), method: method.to_owned(), params };
        let line = Frame::Call(call).encode().map_err(failed)?;
        let (waiter, answer) = mpsc::channel();
        guard(&self.waiting).as_mut().ok_or_else(gone)?.insert(id, waiter);
        let sent =
            self.outbox.send(Outgoing::Line(line)).map_err(|_| RecvTimeoutError::Disconnected);
        let outcome = sent.and_then(|()| answer.recv_timeout(timeout));
        self.forget(id);
        match outcome {
            Ok(outcome) => outcome.map_err(failed),
            Err(RecvTimeoutError::Timeout) => Err(HostError::TimedOut(timeout)),
            Err(RecvTimeoutError::Disconnected) => Err(gone()),
        }
    }
}
