//! `clew doctor`.

use super::{Invocation, Response, indexing};
use crate::health::Doctor;

pub fn run(invocation: &Invocation, fix: bool) -> Response {
    let mut doctor = Doctor::new(invocation.engine);
    if fix {
        doctor.repair(|| indexing::all_by_words(invocation));
    }
    let _progress = invocation.progress("Checking");
    Response::Doctor(doctor.diagnose(!invocation.in_terminal()))
}
