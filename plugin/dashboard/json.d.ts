// The JSON of the `clew` commands, as far as this tab reads it.

declare namespace Clew {
  type Timestamp = string;

  // clew status
  interface Status {
    version: string;
    profile: string;
    features: Feature[];
    budget: { daily_calls: number; daily_tokens: number };
    today: { day: string; calls: number; tokens: number; injected_tokens: number };
    usage: Spend[];
    injected: { day: string; feature: string; turns: number; tokens: number }[];
    tasks: unknown[];
    findings: { severity: "warning" | "error"; problem: string; fix: string }[];
  }
  interface Feature {
    name: string;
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

  // clew skills route, clew skills stats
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
    explanation: {
      considered: { name: string; verdict: string; reason: string; confidence: number }[];
    };
  }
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

  // clew search, clew timeline
  interface Report {
    results: Result[];
    corrections: { typed: string; searched: string }[];
    notes: string[];
    coverage: { sessions: number; sessions_pending: number };
  }
  interface Result {
    session_id: string;
    title: string | null;
    when: Timestamp;
    source: string;
    topic: string | null;
    runs?: number;
    continued_in?: string;
    excerpts: { part: string; turn: number; spans: { text: string; matched: boolean }[] }[];
  }
  interface Timeline {
    session_id: string;
    title: string | null;
    source: string;
    turns: number;
    events: Event[];
  }
  type Event = { at: Timestamp } & (
    | { kind: "topic"; label: string; first_turn: number; last_turn: number }
    | { kind: "title"; title: string | null; old_title: string | null; reason: string }
    | { kind: "earlier_chat" | "later_chat"; session_id: string; title: string | null }
  );

  // clew guidelines
  interface Wording {
    content: string;
    trigger: string;
    rationale: string;
  }
  interface Guideline extends Wording {
    path: string;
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
  }
}
