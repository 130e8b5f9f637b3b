//! Tool calls with output like the real thing: logs, listings and source code.

use clew_hermes_files::state::fixture::Row;
use fastrand::Rng;
use serde_json::json;

use super::prose::{Subject, size_around};

const USUAL_OUTPUT_BYTES: usize = 900;
/// Hermes cuts tool output about here.
const MOST_OUTPUT_BYTES: usize = 50_000;

pub fn tool_use(subject: &Subject, random: &mut Rng) -> [Row; 2] {
    let (id, file) = (format!("call_{:016x}", random.u64(..)), path(subject, random));
    match random.u8(..4) {
        0 => Row::command(
            &id,
            &format!("tail --lines=50 {file}"),
            &output(log_line, subject, random),
            0,
        ),
        1 => Row::command(
            &id,
            &format!("git log --stat {file}"),
            &output(listing_line, subject, random),
            0,
        ),
        2 => {
            let result = json!({"content": output(code_line, subject, random)});
            Row::tool_use(&id, "read_file", &json!({"path": file}), result.to_string())
        }
        _ => {
            let page = subject.text(size_around(USUAL_OUTPUT_BYTES, random), random);
            let url = format!("https://example.com/{}", subject.words(3, "-", random));
            Row::tool_use(
                &id,
                "web_extract",
                &json!({"urls": [url]}),
                json!({"content": page}).to_string(),
            )
        }
    }
}

fn output(line: fn(&Subject, &mut Rng) -> String, subject: &Subject, random: &mut Rng) -> String {
    let (bytes, mut text) = (size_around(USUAL_OUTPUT_BYTES, random), String::new());
    while text.len() < bytes.min(MOST_OUTPUT_BYTES) {
        text += &line(subject, random);
        text.push('\n');
    }
    text
}

fn path(subject: &Subject, random: &mut Rng) -> String {
    let kind = random.choice(["rs", "py", "md", "toml", "log"]).unwrap_or_default();
    format!(
        "src/{}/{}.{kind}",
        subject.word(random),
        subject.words(random.usize(1..=2), "_", random)
    )
}

fn log_line(subject: &Subject, random: &mut Rng) -> String {
    let level = random.choice(["INFO", "INFO", "DEBUG", "WARN", "ERROR"]).unwrap_or_default();
    let time = format!("{:02}:{:02}:{:02}", random.u8(..24), random.u8(..60), random.u8(..60));
    format!("{time} {level} {} in {}ms", subject.words(8, " ", random), random.u16(..900))
}

fn listing_line(subject: &Subject, random: &mut Rng) -> String {
    let (hash, file) = (random.u32(..1 << 28), path(subject, random));
    format!("{hash:07x} {}\n {file} | {} ++-", subject.words(6, " ", random), random.u8(..))
}

fn code_line(subject: &Subject, random: &mut Rng) -> String {
    let [name, call, argument] = [1, 2, 1].map(|words| subject.words(words, "_", random));
    match random.u8(..3) {
        0 => format!("    # {}", subject.words(9, " ", random)),
        1 => format!("    if {name} is not None:\n        return self.{argument}"),
        _ => format!("    {name} = {call}({argument}, {})", random.u8(..10)),
    }
}
