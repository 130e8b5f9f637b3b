# Written by `cargo xtask generate`.
name: clew
version: 0.2.0
kind: standalone
description: "Keeps long work in Hermes Agent findable and continuous"
provides_tools: ["session_relay_handoff","evolve_get_guidelines","evolve_save_guideline"]
provides_hooks: ["on_session_start","pre_llm_call","post_api_request","api_request_error","pre_tool_call","post_tool_call","post_llm_call","on_session_end","on_session_finalize","on_session_reset","subagent_start","pre_gateway_dispatch"]
provides_middleware: ["tool_execution","llm_execution"]
config_schema:
  owners:
    label: "owners"
    type: "list"
    default: []
    description: "Accounts whose direct messages may see and administer everything, each as `platform:user_id`, and platforms without senders that only you use, such as `api_server`. When empty, the owner is the account that Hermes first let in alone."
  embedding_model:
    label: "embedding_model"
    type: "str"
    default: "Xenova/all-MiniLM-L6-v2"
    description: "The model that compares texts by meaning: a Hugging Face name or a folder. Run `clew setup` after a change."
  embeddings:
    label: "embeddings"
    type: "bool"
    default: true
    description: "Whether to use the embedding model. Without it everything works by words alone."
  inject_chars:
    label: "inject_chars"
    type: "int"
    default: 1500
    description: "The most characters that skills and guidelines together add to a turn."
  budget_daily_calls:
    label: "budget.daily_calls"
    type: "int"
    default: 200
    description: "The most model calls a day, for all features and processes together. 0 allows none."
  budget_daily_tokens:
    label: "budget.daily_tokens"
    type: "int"
    default: 500000
    description: "The most tokens a day, in and out, for all features and processes together."
  budget_concurrency:
    label: "budget.concurrency"
    type: "int"
    default: 1
    description: "How many background model calls may run at once."
  budget_timeout:
    label: "budget.timeout"
    type: "int"
    default: 120
    description: "Seconds that a background model call may take, unless its auxiliary task has a longer `timeout`."
  exclude_folders:
    label: "exclude.folders"
    type: "list"
    default: []
    description: "Chats held in these folders, or below them, are kept out of search, learning and model calls."
  exclude_projects:
    label: "exclude.projects"
    type: "list"
    default: []
    description: "The same for projects, each by the name of its repository or folder."
  handoff_enabled:
    label: "handoff.enabled"
    type: "bool"
    default: true
    description: "Whether hand-off works at all, `/relay` and the agent's tool included."
  handoff_mode:
    label: "handoff.mode"
    type: "str"
    default: "offer"
    choices: ["off","offer","auto"]
    description: "What happens when a chat passes the threshold. `offer` prepares the note and says so once. `auto` also opens the new chat, in the CLI and the desktop app. `off` leaves it to `/relay`."
  handoff_threshold_percent:
    label: "handoff.threshold_percent"
    type: "int"
    default: 0
    description: "The threshold as a share of the context window, such as 45. 0 means 90% of the point at which Hermes would compact."
  handoff_note_chars:
    label: "handoff.note_chars"
    type: "int"
    default: 8000
    description: "The most characters in a note."
  handoff_use_model:
    label: "handoff.use_model"
    type: "bool"
    default: true
    description: "Whether the model adds a summary to the note."
  handoff_wait_seconds:
    label: "handoff.wait_seconds"
    type: "int"
    default: 25
    description: "Seconds that a relay waits for that summary before the note goes out without it."
  skills_enabled:
    label: "skills.enabled"
    type: "bool"
    default: true
    description: "Whether to name fitting skills to the model."
  skills_max_suggestions:
    label: "skills.max_suggestions"
    type: "int"
    default: 3
    description: "The most skills named on a turn. Those that you name or the matrix requires raise it to 6."
  skills_threshold:
    label: "skills.threshold"
    type: "float"
    default: 0.38
    description: "How likely it must be that a skill is apt. Raise it for fewer suggestions."
  skills_first_turn_hint:
    label: "skills.first_turn_hint"
    type: "bool"
    default: true
    description: "Whether a first request without a match gets a short reminder that skills exist."
  skills_matrix_path:
    label: "skills.matrix_path"
    type: "str"
    default: "skills/software-development/workflow-router/references/workflow-matrix.md"
    description: "The routing matrix, relative to the profile."
  skills_context_rescue:
    label: "skills.context_rescue"
    type: "bool"
    default: true
    description: "Whether \"keep going\" is routed by the running task, the last reply and tool results."
  skills_session_ttl:
    label: "skills.session_ttl"
    type: "float"
    default: 3600.0
    description: "Seconds for which the last reply and tool results count as recent."
  skills_scan_ttl:
    label: "skills.scan_ttl"
    type: "float"
    default: 2.0
    description: "Seconds after which a turn looks for changed skill files. 0 looks on every turn."
  skills_visibility_ttl:
    label: "skills.visibility_ttl"
    type: "float"
    default: 60.0
    description: "Seconds after which Hermes is asked for its list of skills again, if no file has changed."
  skills_learning:
    label: "skills.learning"
    type: "bool"
    default: true
    description: "Whether routing learns from the skills that the agent loads, ignores or does without."
  skills_index:
    label: "skills.index"
    type: "str"
    default: "full"
    choices: ["full","compact"]
    description: "How new chats list the skills in their system prompt. `compact` gives most by name only."
  skills_pinned:
    label: "skills.pinned"
    type: "list"
    default: []
    description: "Skills that keep their description in the compact list, besides the often used ones."
  skills_write_examples:
    label: "skills.write_examples"
    type: "bool"
    default: true
    description: "Whether your model writes example requests, once, for each skill that has none."
  guidelines_enabled:
    label: "guidelines.enabled"
    type: "bool"
    default: true
    description: "Whether to learn and recall guidelines."
  guidelines_mode:
    label: "guidelines.mode"
    type: "str"
    default: "lite"
    choices: ["lite","server"]
    description: "Evolve's mode. `server` switches guidelines off."
  guidelines_dir:
    label: "guidelines.dir"
    type: "str"
    default: ""
    description: "The folder of the guideline files. When empty, `evolve` in the Hermes home."
  guidelines_scope:
    label: "guidelines.scope"
    type: "str"
    default: "global"
    choices: ["global","user","chat"]
    description: "Where guidelines from direct messages go: `user` keeps the owner's apart from the terminal's too, and `chat` files them by chat. Other people and groups are always kept apart."
  guidelines_prefetch_limit:
    label: "guidelines.prefetch_limit"
    type: "int"
    default: 5
    description: "The most guidelines recalled on one turn."
  guidelines_hold_calls:
    label: "guidelines.hold_calls"
    type: "bool"
    default: true
    description: "Whether a tool call that a guideline matches is held. Off, none asks or blocks either."
  guidelines_learn:
    label: "guidelines.learn"
    type: "bool"
    default: true
    description: "Whether to learn from chats without being asked."
  guidelines_capture_every_n_turns:
    label: "guidelines.capture_every_n_turns"
    type: "int"
    default: 0
    description: "Also learn after every so many turns of a chat. 0 is off."
  guidelines_min_turns:
    label: "guidelines.min_turns"
    type: "int"
    default: 2
    description: "The user turns that a chat needs before it is learned from."
  guidelines_idle_minutes:
    label: "guidelines.idle_minutes"
    type: "int"
    default: 20
    description: "Minutes of quiet after which an open chat is learned from. A correction waits two at most."
  guidelines_review:
    label: "guidelines.review"
    type: "bool"
    default: false
    description: "Whether new guidelines wait for `clew guidelines approve`."
  guidelines_expose_tools:
    label: "guidelines.expose_tools"
    type: "bool"
    default: true
    description: "Whether the agent gets the tools `evolve_get_guidelines` and `evolve_save_guideline`."
  search_enabled:
    label: "search.enabled"
    type: "bool"
    default: true
    description: "Whether Clew indexes past chats and answers `session_search` in place of Hermes."
  search_max_chars:
    label: "search.max_chars"
    type: "int"
    default: 6000
    description: "The most characters in one `session_search` result, in every mode."
  search_default_limit:
    label: "search.default_limit"
    type: "int"
    default: 3
    description: "How many chats a call without `limit` returns."
  search_summarize:
    label: "search.summarize"
    type: "bool"
    default: false
    description: "Whether the model summarises each chat found, when the call does not say."
  search_deadline:
    label: "search.deadline"
    type: "float"
    default: 30.0
    description: "Seconds for a whole call with summaries. Those not finished by then come as previews."
  search_timeout:
    label: "search.timeout"
    type: "float"
    default: 30.0
    description: "Seconds for one summary request."
  search_max_concurrency:
    label: "search.max_concurrency"
    type: "int"
    default: 3
    description: "How many summary requests may run at once."
  search_max_session_chars:
    label: "search.max_session_chars"
    type: "int"
    default: 100000
    description: "The most characters of a chat that are sent for its summary, cut around the matches."
  search_max_summary_tokens:
    label: "search.max_summary_tokens"
    type: "int"
    default: 10000
    description: "The most tokens that the model may spend on one summary, reasoning included."
  search_max_retries:
    label: "search.max_retries"
    type: "int"
    default: 3
    description: "The most requests for one summary, the first included. 0 gives previews only."
  search_recall:
    label: "search.recall"
    type: "bool"
    default: false
    description: "Whether a new task or a failed command gets a pointer to an earlier chat that settled the same thing."
  titles_enabled:
    label: "titles.enabled"
    type: "bool"
    default: true
    description: "Whether titles follow their chats."
  titles_first_title_mode:
    label: "titles.first_title_mode"
    type: "str"
    default: "auto"
    choices: ["auto","builtin","plugin"]
    description: "Who writes a chat's first title: Hermes (`builtin`) or Clew (`plugin`). `auto` is `builtin` where Hermes records who wrote a title, and `plugin` on 0.19."
  titles_follow_topics:
    label: "titles.follow_topics"
    type: "bool"
    default: true
    description: "Ask the model only when the subject seems to have changed. Off, it is asked at every `every_n_turns`."
  titles_drift_check_turns:
    label: "titles.drift_check_turns"
    type: "int"
    default: 12
    description: "With `follow_topics`, also ask after this many turns without a change. 0 never does."
  titles_every_n_turns:
    label: "titles.every_n_turns"
    type: "int"
    default: 2
    description: "Completed turns from one evaluation of a title to the next."
  titles_min_interval_minutes:
    label: "titles.min_interval_minutes"
    type: "float"
    default: 5.0
    description: "The least time between two evaluations of one chat."
  titles_on_close:
    label: "titles.on_close"
    type: "bool"
    default: true
    description: "When a chat closes, evaluate what is outstanding without waiting for further turns."
  titles_strategy:
    label: "titles.strategy"
    type: "str"
    default: "conservative"
    choices: ["conservative","aggressive"]
    description: "`conservative` renames on a clear, lasting mismatch. `aggressive` follows a new direction sooner."
  titles_rename_confirmations:
    label: "titles.rename_confirmations"
    type: "int"
    default: 1
    description: "Further evaluations that must endorse a new title before it replaces one by a model."
  titles_max_renames_per_session:
    label: "titles.max_renames_per_session"
    type: "int"
    default: 0
    description: "The most automatic replacements of one chat's title. 0 sets no limit."
  titles_title_style:
    label: "titles.title_style"
    type: "str"
    default: "concise"
    choices: ["concise","complete"]
    description: "`concise` names the subject. `complete` also says what is done, in 12 more columns."
  titles_max_display_width:
    label: "titles.max_display_width"
    type: "int"
    default: 40
    description: "The widest title, in terminal columns."
  titles_max_title_length:
    label: "titles.max_title_length"
    type: "int"
    description: "The longest title, in characters. Unset or 0, only the width limits it."
  titles_language:
    label: "titles.language"
    type: "str"
    default: ""
    description: "The language of all titles. When empty, each chat's own."
  titles_custom_instructions:
    label: "titles.custom_instructions"
    type: "str"
    default: ""
    description: "Text added to the model's instructions, such as a naming convention."
  titles_provider:
    label: "titles.provider"
    type: "str"
    default: ""
    description: "The provider for title calls. With `title_model` empty too, Hermes' title route is used."
  titles_title_model:
    label: "titles.title_model"
    type: "str"
    default: ""
    description: "The model for title calls."
  titles_opening_turns:
    label: "titles.opening_turns"
    type: "int"
    default: 2
    description: "How many of the first turns the model sees, as the user's text only."
  titles_recent_turns:
    label: "titles.recent_turns"
    type: "int"
    default: 2
    description: "How many of the last turns the model sees, each with its reply."
  titles_ignore_model_messages:
    label: "titles.ignore_model_messages"
    type: "bool"
    default: false
    description: "Leave the assistant's replies out."
  titles_preview_chars:
    label: "titles.preview_chars"
    type: "int"
    default: 120
    description: "Characters shown of each opening or recent message. 0 sets no limit."
  titles_include_all_user_messages:
    label: "titles.include_all_user_messages"
    type: "bool"
    default: true
    description: "Also show evenly spaced turns from between the opening and the recent ones."
  titles_user_message_threshold:
    label: "titles.user_message_threshold"
    type: "int"
    default: 40
    description: "How many turns to show in all; the opening and recent ones are always kept. 0 sets no limit."
  titles_user_message_preview_chars:
    label: "titles.user_message_preview_chars"
    type: "int"
    default: 300
    description: "Characters shown of each turn in between. 0 sets no limit."
  titles_summary_preview_chars:
    label: "titles.summary_preview_chars"
    type: "int"
    default: 1200
    description: "Characters shown of a compaction summary, where it stands for turns that are not shown."
  titles_retitle_summary_chars:
    label: "titles.retitle_summary_chars"
    type: "int"
    default: 12000
    description: "The same for `rename-now` and `retitle-all`. 0 takes `preview_chars`."
