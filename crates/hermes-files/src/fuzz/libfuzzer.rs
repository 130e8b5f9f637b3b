//! Runs libFuzzer inside a test, where it reaches parsers that are private to their crate.
//!
//! `bolero` does that too, but reports neither a hang nor a panic that the product catches.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{env, fs, process, ptr, slice, thread};

const MAX_INPUT_BYTES: usize = 2048;
const HANG: Duration = Duration::from_secs(10);

type Check<'a> = &'a dyn Fn(&[u8]);

static INPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static RUNS: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static CHECK: std::cell::Cell<Option<Check<'static>>> = const { std::cell::Cell::new(None) };
}

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(
        argc: *mut c_int,
        argv: *mut *const *const c_char,
        run_one: extern "C" fn(*const u8, usize) -> c_int,
    ) -> c_int;
}

/// Ends the process when `CLEW_FUZZ_SECONDS` are over.
pub fn take_over_if_asked(seeds: &[&str], check: Check) {
    let (Some(folder), Ok(seconds)) =
        (env::var_os("CLEW_FUZZ_DIR").map(PathBuf::from), env::var("CLEW_FUZZ_SECONDS"))
    else {
        return;
    };
    sow(&folder, seeds).expect("the fuzzer's folder can be written");
    keep_findings(folder.join("findings"));
    thread::spawn(abort_on_hang);

    let folder = folder.display();
    let arguments = [
        "fuzz".to_owned(),
        format!("-max_total_time={seconds}"),
        format!("-max_len={MAX_INPUT_BYTES}"),
        format!("-dict={folder}/dictionary"),
        format!("-artifact_prefix={folder}/findings/"),
        "-print_final_stats=1".to_owned(),
        format!("{folder}/corpus"),
    ]
    .map(|argument| CString::new(argument).expect("a path holds no NUL"));
    let pointers: Vec<_> = arguments.iter().map(|it| it.as_ptr()).chain([ptr::null()]).collect();
    // SAFETY: this function never returns from here on, so `check` and `pointers` stay alive.
    let status = unsafe {
        CHECK.set(Some(std::mem::transmute::<Check<'_>, Check<'static>>(check)));
        LLVMFuzzerRunDriver(&mut (arguments.len() as c_int), &mut pointers.as_ptr(), run_one)
    };
    process::exit(status)
}

/// Regular expressions give the fuzzer no hints, so it gets the seeds' words as a dictionary.
fn sow(folder: &Path, seeds: &[&str]) -> std::io::Result<()> {
    fs::create_dir_all(folder.join("corpus"))?;
    fs::create_dir_all(folder.join("findings"))?;
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(folder.join(format!("corpus/seed-{number}")), seed)?;
    }
    let words = seeds.iter().flat_map(|seed| seed.split_whitespace());
    let entries = words.filter(|word| word.len() < 64).map(|word| {
        format!("\"{}\"\n", word.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>())
    });
    fs::write(folder.join("dictionary"), entries.collect::<String>())
}

/// Keeps the shortest input for each line that panics, also where the product catches the panic.
/// The run goes on, so that one fault does not hide the next.
fn keep_findings(folder: PathBuf) {
    panic::set_hook(Box::new(move |panic| {
        let (Some(place), Ok(input)) = (panic.location(), INPUT.lock()) else { return };
        let name = format!("{}-{}", place.file().replace(['/', '\\', '.'], "-"), place.line());
        let file = folder.join(name);
        if file.metadata().map_or(true, |known| known.len() > input.len() as u64) {
            _ = fs::write(&file, &*input);
            _ = fs::write(file.with_extension("txt"), format!("{panic}\n"));
        }
    }));
}

/// libFuzzer's own alarm rings on the main thread, which runs no test. It does save an abort's input.
fn abort_on_hang() {
    loop {
        let runs = RUNS.load(Ordering::Relaxed);
        thread::sleep(HANG);
        if runs == RUNS.load(Ordering::Relaxed) {
            process::abort();
        }
    }
}

extern "C" fn run_one(data: *const u8, size: usize) -> c_int {
    // SAFETY: libFuzzer passes `size` readable bytes, at an address that is never null.
    let input = unsafe { slice::from_raw_parts(data, size) };
    if let Ok(mut current) = INPUT.lock() {
        input.clone_into(&mut current);
    }
    RUNS.fetch_add(1, Ordering::Relaxed);
    _ = panic::catch_unwind(AssertUnwindSafe(|| CHECK.get().map(|check| check(input))));
    0
}
