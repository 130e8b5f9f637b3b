# Written by `cargo xtask generate`.
name: clew
version: 0.1.0
kind: standalone
description: "Keeps long work in Hermes Agent findable and continuous"
provides_tools: []
provides_hooks: ["on_session_start","pre_llm_call","post_api_request","api_request_error","post_tool_call","post_llm_call","on_session_end","on_session_finalize","on_session_reset","subagent_start","pre_gateway_dispatch"]
provides_middleware: ["tool_execution","llm_execution"]
config_schema:
  owners:
    type: "list"
    default: []
    description: "Accounts whose direct messages may see and administer everything, each as `platform:user_id`. When empty, the owner on a platform is its sole allow-listed account."
  embedding_model:
    type: "str"
    default: "Xenova/all-MiniLM-L6-v2"
    description: "The model that compares texts by meaning: a Hugging Face name or a folder. Run `clew setup` after a change."
  embeddings:
    type: "bool"
    default: true
    description: "Whether to use the embedding model. Without it everything works by words alone."
  inject_chars:
    type: "int"
    default: 1500
    description: "The most characters that skills and guidelines together add to a turn."
  budget.daily_calls:
    type: "int"
    default: 200
    description: "The most model calls a day, for all features and processes together. 0 allows none."
  budget.daily_tokens:
    type: "int"
    default: 500000
    description: "The most tokens a day, in and out, for all features and processes together."
  budget.concurrency:
    type: "int"
    default: 1
    description: "How many background model calls may run at once."
  budget.timeout:
    type: "int"
    default: 120
    description: "Seconds that a background model call may take, unless its auxiliary task has a longer `timeout`."
