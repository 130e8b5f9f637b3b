// The JSON of the `clew` commands, as far as this tab reads it.

declare namespace Clew {
  type Timestamp = string;

  // clew status, clew doctor, clew work
  interface Status {
    version: string;
    profile: string;
    overall: { severity: Finding["severity"] | null; summary: string };
    features: Feature[];
    budget: { daily_calls: number; daily_tokens: number };
    today: { day: string; calls: number; tokens: number; injected_tokens: number; saved_tokens: number };
    usage: Spend[];
    injected: { day: string; feature: string; turns: number; tokens: number }[];
    saved: { day: string; tokens: number }[];
    tasks: unknown[];
    findings: Finding[];
  }
  interface Finding {
    severity: "warning" | "error";
    problem: string;
    fix: string;
  }
  interface Diagnosis {
    findings: Finding[];
    fixed: string[];
  }
  interface Work {
    done: number;
    waiting: number;
    errors: string[];
  }
  interface SkillDetails {
    index?: { mode: string; saved_tokens: number };
  }
  interface Feature {
    name: string;
    enabled: boolean;
    state: "on" | "off" | "standing_down" | "failing";
    summary: string;
    jobs: string[];
    details: unknown;
  }
  interface Spend {
    day: string;
    job: string;
    calls: number;
    failures: number;
    input_tokens: number;
    output_tokens: number;
  }
  interface Indexed {
    turns: number;
    sessions: number;
    sessions_pending: number;
    vectors_pending: number;
    by_meaning: boolean;
  }

  // clew skills
  interface Suggestion {
    name: string;
    level: string;
    confidence: number;
    evidence: string[];
  }
  interface Route {
    skills: Suggestion[];
    overflow: string[];
    silence: string | null;
    explanation: { threshold: number; considered: Considered[] };
  }
  interface Considered {
    name: string;
    verdict: string;
    reason: string;
    words: string[];
    confidence: number;
  }
  interface FlaggedSkill {
    name: string;
    path: string | null;
    tokens: number;
    problem: string;
    fix: string;
  }
  type Flaw = "duplicates" | "never_taken" | "vague" | "broken" | "never_loaded";
  type Audit = Record<Flaw, FlaggedSkill[]> & { skills: number; tokens: number; warnings: string[] };
  interface Decision {
    at: Timestamp;
    session: string;
    platform: string;
    skills: Suggestion[];
    rejected: { name: string; score: number; verdict: string }[];
    silence: string | null;
    rescued: boolean;
    reminded: boolean;
    loaded: string[];
  }
  interface Latest extends Decision {
    confidence: number;
    stages: { name: string; passed: boolean; detail: string }[];
  }
  type Spread = Record<"min" | "mean" | "median" | "p95" | "max", number>;
  type Count =
    | "decisions" | "sessions" | "routed" | "followed" | "missed" | "accepted" | "rejected"
    | "over_budget" | "overflows" | "repeats" | "rescues" | "reminders" | "undelivered"
    | "estimated_tokens";
  type Performance = Record<Count, number> &
    Record<"confidence" | "score" | "milliseconds", Spread | null>;
  type Tally = Record<string, number>;
  interface Stats {
    skills: { name: string; suggested: number; followed: number; loaded: number }[];
    latest: Latest | null;
    performance: Performance;
    feed: Decision[];
    learned: { word: string; skill: string; loads: number; ignores: number; strength: number }[];
    diagnostics: Record<"evidence" | "silences" | "rejections" | "readings" | "platforms", Tally> & {
      since: Timestamp | null;
      catalog: {
        profile: string;
        offered: number;
        withheld: number;
        unreadable: unknown[];
        host_listed: boolean;
        matrix_source: string | null;
        matrix_topics: number;
      };
    };
  }

  // clew view
  type Markup = (string | MarkupElement)[];
  interface MarkupElement {
    tag: string;
    children: Markup;
    href?: string;
    start?: number;
  }
  interface Chats {
    chats: Listed[];
    corrections: { typed: string; searched: string }[];
    notes: string[];
    coverage: { sessions: number; sessions_pending: number };
    no_match: boolean;
    periods: { words: string; first_day: string | null; last_day: string }[];
    next_offset?: number;
  }
  interface Listed {
    session_id: string;
    name: Markup;
    when: Timestamp;
    source: string;
    topic: string | null;
    runs: number | null;
    relayed: boolean;
    turn: number | null;
    excerpts: { part: string; text: Markup }[];
  }
  interface Choice {
    value: string;
    chats: number;
  }
  type Filters = Record<"projects" | "sources", Choice[]>;
  interface Chat {
    session_id: string;
    name: string;
    source: string;
    project: string | null;
    agent: string | null;
    resume: string | null;
    started_at: Timestamp;
    turn_count: number;
    tasks: { label: string; first_turn: number; last_turn: number }[];
    matches: number[];
    advised: number[];
    earlier: number | null;
    later: number | null;
    turns: Turn[];
  }
  interface Turn {
    turn: number;
    when: Timestamp;
    request: Markup;
    attachments: string[];
    hints: Hint[];
    best_block: number | null;
    added: { is_note: boolean; text: string }[];
    blocks: (
      | { kind: "agent" | "third_party" | "summary"; text: Markup }
      | { kind: "calls"; calls: FoldedCall[] }
    )[];
  }
  interface Hint {
    id: number;
    kind: string;
    name: string;
    reason: string;
    label: string;
    wrong: boolean;
  }
  interface FoldedCall {
    step: number;
    tool: string;
    line: Markup;
    matches: boolean;
    failed: boolean;
  }
  type Call = Record<"arguments" | "output", Markup>;

  // clew exclude, clew handoff, clew timeline
  interface Exclusions {
    chats: { session_id: string; title: string | null }[];
    folders: string[];
    projects: string[];
  }
  interface Note {
    note: string;
    warning: string | null;
    next?: string;
  }
  interface Timeline {
    events: Event[];
  }
  type Event = { at: Timestamp } & (
    | { kind: "topic" }
    | { kind: "title"; title: string | null; old_title: string | null; reason: string }
    | { kind: "earlier_chat" | "later_chat"; session_id: string; title: string | null }
  );

  // clew guidelines
  interface Guideline {
    id: string;
    path: string;
    content: string;
    trigger: string;
    rationale: string;
    kind: "habit" | "task" | "action";
    kind_inferred: boolean;
    on_command: string | null;
    on_file: string | null;
    actions: string[];
    enforce: "remind" | "ask" | "block";
    project: string | null;
    expires: string | null;
    expired: boolean;
    record: Record<"held" | "followed" | "ignored" | "repeated", number> & { quiet: boolean };
    status: string;
    bucket: string;
    scope: string | null;
    support: number;
    disputes: number;
    recalls: number;
    changed_at: Timestamp;
  }
  interface Catalogue {
    guidelines: Guideline[];
    problems: string[];
  }
  interface Details extends Guideline {
    file: string | null;
    evidence: {
      kind: string;
      session_id: string;
      title: string | null;
      turn: number;
      quote: string | null;
      at: Timestamp;
    }[];
    history: { at: Timestamp; event: string; detail: string | null }[];
    replaces: Guideline[];
    uses: {
      at: Timestamp;
      session_id: string;
      held: boolean;
      conduct: string | null;
      relevant: boolean | null;
    }[];
  }
  interface Job {
    estimate: { calls: number; sessions?: number; tokens?: number; days?: number | null };
  }

  // clew sources
  interface Source {
    kind: string;
    path: string;
    keep: boolean;
    missing: boolean;
    sessions: number;
    problems: { path: string; problem: string }[];
  }
  interface Sources {
    sources: Source[];
    found: { kind: string; path: string }[];
  }

  // clew config
  interface Setting {
    key: string;
    kind: "switch" | "number" | "text" | "list" | "choice";
    value: boolean | number | string | string[] | null;
    default: Setting["value"];
    source: string;
    written: boolean;
    overridden: boolean;
    takes: string;
    choices: string[];
    help: string;
  }
  interface Settings {
    settings: Setting[];
    findings: Finding[];
  }
}
