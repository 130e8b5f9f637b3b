//! Makes the files that repeat Rust definitions, and fails when they have drifted.

mod commands;

use std::fmt::Write;
use std::path::Path;

use clew_conversation::Origin;
use clew_runtime::PLUGIN;
use clew_runtime::fixtures::Scratch;
use clew_runtime::settings::{Definition, Kind};
use serde_json::{Value, json};

use crate::VERSION;
use crate::cli::grammar::slash::SLASH_COMMANDS;
use crate::engine::Engine;
use crate::serve::{MAX_FRAME_BYTES, PROTOCOL};

const DESCRIPTION: &str = env!("CARGO_PKG_DESCRIPTION");
const NOTICE: &str = "Written by `cargo xtask generate`.";
const MIDDLEWARE: [&str; 2] = ["tool_execution", "llm_execution"];
/// Each is a function in `plugin/adapter/hooks.py`.
const HOOKS: [&str; 12] = [
    "on_session_start",
    "pre_llm_call",
    "post_api_request",
    "api_request_error",
    "pre_tool_call",
    "post_tool_call",
    "post_llm_call",
    "on_session_end",
    "on_session_finalize",
    "on_session_reset",
    "subagent_start",
    "pre_gateway_dispatch",
];

#[test]
fn generated_files_match_the_definitions() {
    let scratch = Scratch::new();
    let engine = Engine::new(scratch.profile.clone());
    let root = Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("../..");
    let files = [
        ("plugin/plugin.yaml", manifest(&engine)),
        ("plugin/adapter/declared.json", declared(&engine)),
        ("docs/settings.md", settings(&engine)),
        ("docs/reference.md", commands::page()),
    ];

    for (name, wanted) in files {
        let file = root.join(name);
        if std::fs::read_to_string(&file).is_ok_and(|found| found.lines().eq(wanted.lines())) {
            continue;
        }
        let may_write = std::env::var_os("CLEW_GENERATE").is_some();
        assert!(may_write, "{name} is out of date: run `cargo xtask generate`");
        std::fs::write(file, wanted).unwrap();
    }
}

fn declared(engine: &Engine) -> String {
    let jobs = engine.features.all().into_iter().flat_map(|feature| feature.jobs());
    let routes = jobs.map(
        |job| json!({"key": job.task, "display_name": job.label, "description": job.description}),
    );
    let declared = json!({
        "notice": NOTICE,
        "version": VERSION,
        "description": DESCRIPTION,
        "protocol": PROTOCOL,
        "max_frame_bytes": MAX_FRAME_BYTES,
        "local_platforms": Origin::LOCAL,
        "anonymous_platforms": Origin::ANONYMOUS,
        "hooks": HOOKS,
        "commands": SLASH_COMMANDS,
        "routes": Vec::from_iter(routes),
        "tools": engine.tools(),
    });
    format!("{declared:#}\n")
}

/// Values are written as JSON, which every YAML reader takes alike.
fn manifest(engine: &Engine) -> String {
    let tools = engine.tools().into_iter().filter(|tool| !tool.replaces_builtin);
    let fields = [
        ("description", json!(DESCRIPTION)),
        ("provides_tools", tools.map(|tool| tool.name).collect()),
        ("provides_hooks", json!(HOOKS)),
        ("provides_middleware", json!(MIDDLEWARE)),
    ];
    // Without a `kind`, Hermes loads a folder that has a memory provider as nothing else.
    let mut yaml = format!("# {NOTICE}\nname: {PLUGIN}\nversion: {VERSION}\nkind: standalone\n");
    for (key, value) in fields {
        writeln!(yaml, "{key}: {value}").unwrap();
    }
    yaml.push_str("config_schema:\n");
    for definition in engine.sections().iter().flat_map(|section| &section.definitions) {
        writeln!(yaml, "  {}:", definition.flat_key()).unwrap();
        for (key, value) in schema(definition) {
            writeln!(yaml, "    {key}: {value}").unwrap();
        }
    }
    yaml
}

fn schema(definition: &Definition) -> impl Iterator<Item = (&'static str, Value)> {
    let (kind, choices) = match definition.kind {
        Kind::Switch => ("bool", None),
        Kind::Count => ("int", None),
        Kind::Number => ("float", None),
        Kind::Text => ("str", None),
        Kind::List => ("list", None),
        Kind::Choice(words) => ("str", Some(words)),
    };
    let fields = [
        ("label", json!(definition.key())),
        ("type", json!(kind)),
        ("default", definition.default.clone()),
        ("choices", json!(choices)),
        ("description", json!(definition.help)),
    ];
    fields.into_iter().filter(|(_, value)| !value.is_null())
}

fn settings(engine: &Engine) -> String {
    let mut page = format!("<!-- {NOTICE} -->\n\n{}", include_str!("settings-introduction.md"));
    let code = |text: &str| format!("`{text}`");
    let sections = engine.sections();
    for parts in sections.chunk_by(|one, next| one.name == next.name) {
        let heading = if parts[0].name.is_empty() { "General" } else { parts[0].name };
        writeln!(
            page,
            "\n## {heading}\n\n| Setting | Takes | Default | Meaning |\n|---|---|---|---|"
        )
        .unwrap();
        for definition in parts.iter().flat_map(|part| &part.definitions) {
            let default = match &definition.default {
                Value::Null => "not set".into(),
                Value::String(text) if !text.is_empty() => code(text),
                other => code(&other.to_string()),
            };
            let others = definition.variables.iter().chain(&definition.host_key);
            let others = Vec::from_iter(others.map(|name| code(name))).join(", ");
            let mut meaning = definition.help.clone();
            if !others.is_empty() {
                write!(meaning, " Also read from {others}.").unwrap();
            }
            let cells = [code(&definition.key()), definition.expects(), default, meaning];
            writeln!(page, "| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
                .unwrap();
        }
    }
    page
}
