// Hand-off in the desktop app. The engine writes the note and decides when a relay is due; this
// file creates the new chat, which only the app can do. The app loads it as one module, uncompiled.

// A named import that an older app lacks would fail the whole load.
import * as sdk from "@hermes/plugin-sdk";
import { jsx, jsxs } from "react/jsx-runtime";

/** @typedef {{runtime: string, stored: string, profile?: string, connection?: string}} Chat */
/** @typedef {{mode: string, threshold_percent: number}} Settings */

const { host } = sdk;
const ENGINE_TIMEOUT_MS = 11 * 60_000;
const AGENT_TIMEOUT_MS = 5 * 60_000;
const IDLE_POLL_MS = 100;
const IDLE_POLLS = 50;
const ASKS_AGENT = "asksAgent";

const MODES = [
  { id: "off", label: "Off" },
  { id: "offer", label: "Offer" },
  { id: "auto", label: "Automatic" },
];
const THRESHOLDS = [
  { id: "0", label: "Before compaction" },
  ...[30, 40, 45, 50].map((share) => ({ id: `${share}`, label: `${share}%` })),
];

/** @returns {Chat | null} */
function focusedChat() {
  const runtime = host.state.focusedSessionId.get();
  const stored = host.state.focusedStoredSessionId.get();
  const profile = host.state.focusedSessionProfile.get() || undefined;
  const connection = host.state.focusedSessionOwner?.get()?.connectionId;
  return runtime && stored ? { runtime, stored, profile, connection } : null;
}

/**
 * Asks the backend that holds a chat. `host.request` reaches only that of the active profile.
 * @param {Chat} chat @param {string} method @param {object} params
 */
async function request(chat, method, params) {
  // An app with one backend lists no routes.
  const routes = (await host.profileRoutes?.().catch(() => null)) ?? [];
  const route = routes.find(
    ({ profile, connectionId }) =>
      profile === chat.profile && connectionId === (chat.connection ?? connectionId),
  );
  return route && host.requestProfile
    ? host.requestProfile(route, method, params)
    : host.request(method, params);
}

/** @param {Chat} chat */
function isBusy(chat) {
  return Boolean(host.state.busyBySession.get()[chat.runtime]);
}

class Relay {
  /** The stored id of the chat that is being handed over. */
  working = sdk.atom(/** @type {string | null} */ (null));
  /** The focused chat's share of the window, for when its provider has reported none. */
  estimate = sdk.atom(/** @type {number | undefined} */ (undefined));
  settings = sdk.atom(/** @type {Settings | null} */ (null));
  /** @type {Map<string, Chat>} Events name only a chat's runtime id. */
  #chats = new Map();
  /** @type {string | undefined} The focused chat's profile, which the settings belong to. */
  #profile;

  /** @param {sdk.Context} ctx */
  constructor(ctx) {
    this.ctx = ctx;
    this.asksAgent = sdk.atom(ctx.storage.get(ASKS_AGENT, /** @type {boolean} */ (false)));
  }

  /**
   * The JSON of `clew ARGS…` in a chat's profile, or else in the active one.
   * @param {Chat | null} chat @param {string[]} args
   */
  #engine(chat, ...args) {
    const query = chat?.profile ? `?profile=${encodeURIComponent(chat.profile)}` : "";
    const post = { method: "POST", body: { args }, timeoutMs: ENGINE_TIMEOUT_MS };
    return this.ctx.rest(`/command${query}`, post);
  }

  async followFocus() {
    const chat = focusedChat();
    this.estimate.set(undefined);
    if (chat?.profile !== this.#profile) this.settings.set(null);
    this.#profile = chat?.profile;
    if (!chat) return;
    this.#chats.set(chat.runtime, chat);
    await this.#measure(chat);
  }

  /** @param {Chat} chat */
  async #measure(chat) {
    const measuring = request(chat, "session.context_breakdown", { session_id: chat.runtime });
    // A chat that is still starting cannot be measured, and the chip shows a dash.
    const usage = await measuring.catch(() => null);
    if (usage && focusedChat()?.runtime === chat.runtime) this.estimate.set(usage.context_percent);
  }

  /** @param {sdk.MessageComplete} event */
  async afterTurn({ session_id, payload }) {
    const chat = this.#chats.get(session_id);
    if (chat && focusedChat()?.runtime === session_id) this.#measure(chat);
    if (!chat || this.working.get() || payload?.status !== "complete") return;
    const { context_used, context_max } = payload.usage ?? {};
    const usage =
      context_used && context_max ? [`--used=${context_used}`, `--window=${context_max}`] : [];
    const { action, percent } = await this.#engine(chat, "handoff", "check", chat.stored, ...usage);
    if (action === "offer") {
      host.notify({
        kind: "info",
        message: `This chat is ${percent}% full. A hand-off note is ready.`,
        action: { label: "Continue in a fresh chat", onClick: () => this.start(chat) },
      });
    } else if (action === "relay" && (await this.#becomesIdle(chat))) {
      await this.start(chat);
    }
  }

  /** @param {Chat | null} chat */
  async start(chat) {
    if (this.working.get()) return;
    if (!chat || isBusy(chat)) {
      const message = chat ? "Wait for the reply to finish." : "Open the chat to hand over.";
      host.notify({ kind: "warning", message });
      return;
    }
    this.working.set(chat.stored);
    try {
      await this.#handOver(chat);
    } catch (error) {
      host.notifyError(error, "Clew could not hand this chat over.");
    } finally {
      this.working.set(null);
    }
  }

  /** @param {Chat} chat */
  async #handOver(chat) {
    const summary = this.asksAgent.get() ? await this.#askAgent(chat) : "";
    const seed = await this.#engine(chat, "handoff", "seed", chat.stored, `--summary=${summary}`);
    // No title here: the app would record it as the user's, and it would stop evolving.
    const { stored_session_id: successor } = await request(chat, "session.create", {
      source: "desktop",
      messages: seed.messages,
      cwd: seed.cwd ?? undefined,
      profile: chat.profile,
    });
    const { title } = await this.#engine(chat, "handoff", "link", chat.stored, successor);

    const open = () => host.openSession(successor, { profile: chat.profile });
    const message = `${title ? `“${title}”` : "A fresh chat"} starts with the hand-off note.`;
    host.notify({
      kind: seed.warning ? "warning" : "success",
      message: [message, seed.warning].filter(Boolean).join(" "),
      action: { label: "Open", onClick: open },
    });
    this.ctx.os?.notify({ title: "Clew", body: message, onActivate: open });
    // A user who has turned to something else is not pulled away from it.
    if (focusedChat()?.stored === chat.stored && !isBusy(chat)) await open();
  }

  /**
   * The agent's answer to a hidden message, or nothing if none comes in time.
   * @param {Chat} chat
   * @returns {Promise<string>}
   */
  async #askAgent(chat) {
    const { text } = await this.#engine(chat, "handoff", "question");
    const hidden = { session_id: chat.runtime, text, display_kind: "hidden" };
    const submitted = request(chat, "prompt.submit", hidden);
    /** @type {(() => void)[]} */
    const stops = [];
    const answered = new Promise((resolve) => {
      /** @param {sdk.MessageComplete} event */
      const hear = async ({ session_id, payload }) => {
        const asked = await submitted.catch(() => null);
        // Only newer backends say which message a reply answers.
        const row = payload?.persisted_turn?.user_row_id ?? asked?.user_row_id;
        if (session_id !== chat.runtime || row !== asked?.user_row_id) return;
        resolve(payload?.status === "complete" ? (payload.text ?? "") : "");
      };
      stops.push(this.ctx.onEvent("message.complete", hear));
      stops.push(this.ctx.setTimeout(() => resolve(""), AGENT_TIMEOUT_MS));
    });
    try {
      await submitted;
      const summary = await answered;
      await this.#becomesIdle(chat);
      return summary;
    } finally {
      for (const stop of stops) stop();
    }
  }

  /** The app clears a chat's busy flag a moment after its reply. @param {Chat} chat */
  async #becomesIdle(chat) {
    for (let poll = 0; poll < IDLE_POLLS && isBusy(chat); poll++) {
      await new Promise((resolve) => this.ctx.setTimeout(() => resolve(null), IDLE_POLL_MS));
    }
    return !isBusy(chat);
  }

  async loadSettings() {
    const [mode, threshold] = await Promise.all(
      ["mode", "threshold_percent"].map((name) =>
        this.#engine(focusedChat(), "config", `handoff.${name}`),
      ),
    );
    this.settings.set({ mode: mode.value, threshold_percent: threshold.value });
  }

  /** @param {keyof Settings} name @param {string} value */
  async configure(name, value) {
    await this.#engine(focusedChat(), "config", `handoff.${name}`, value);
    await this.loadSettings();
  }

  /** @param {boolean} asks */
  setAsksAgent(asks) {
    this.ctx.storage.set(ASKS_AGENT, asks);
    this.asksAgent.set(asks);
  }

  async resetMarks() {
    await this.#engine(focusedChat(), "handoff", "reset", "--all");
    host.notify({ kind: "info", message: "Every chat can be offered a relay again." });
  }
}

/** @param {Promise<unknown>} work */
function report(work) {
  return work.catch((error) => host.notifyError(error, "Clew's engine did not answer."));
}

/** @param {{relay: Relay}} props */
function Chip({ relay }) {
  const streamed = sdk.useValue(host.state.focusedUsage)?.context_percent;
  const estimate = sdk.useValue(relay.estimate);
  const working = Boolean(sdk.useValue(relay.working));
  const percent = streamed ?? estimate;
  const meter = percent === undefined ? "–" : `${Math.round(percent)}%`;
  const label = working
    ? "Writing the hand-off note"
    : `Context ${meter}. Continue in a fresh chat`;
  return jsx("button", {
    type: "button",
    title: label,
    "aria-label": label,
    disabled: working,
    style: { padding: "0 6px", fontSize: 11, color: "var(--ui-text-secondary)" },
    onClick: () => relay.start(focusedChat()),
    children: `Relay ${working ? "…" : meter}`,
  });
}

/** @param {{relay: Relay}} props */
function SettingsPage({ relay }) {
  const settings = sdk.useValue(relay.settings);
  const asksAgent = sdk.useValue(relay.asksAgent);
  /** @param {keyof Settings} name @param {{id: string, label: string}[]} options */
  const choice = (name, options) =>
    jsx(sdk.SegmentedControl, {
      options,
      value: `${settings?.[name]}`,
      onChange: (/** @type {string} */ value) => report(relay.configure(name, value)),
    });
  return jsxs("div", {
    children: [
      jsx(sdk.ListRow, {
        title: "When a chat fills up",
        description:
          "Offer prepares the note and tells you once. Automatic also opens the new chat.",
        action: choice("mode", MODES),
      }),
      jsx(sdk.ListRow, {
        title: "Threshold",
        description: "How full a chat's context may get first.",
        action: choice("threshold_percent", THRESHOLDS),
      }),
      jsx(sdk.ToggleRow, {
        label: "Let the agent write the summary",
        description: "It knows the whole chat, but this adds a turn to it.",
        checked: asksAgent,
        onChange: (/** @type {boolean} */ asks) => relay.setAsksAgent(asks),
      }),
      jsx(sdk.ListRow, {
        title: "Marks",
        description: "A chat is offered a relay only once, until its mark is reset.",
        action: jsx(sdk.Button, { onClick: () => report(relay.resetMarks()), children: "Reset" }),
      }),
    ],
  });
}

export default {
  id: "clew",
  name: "Clew",
  /** @param {sdk.Context} ctx */
  register(ctx) {
    const relay = new Relay(ctx);
    // These change one by one: a new chat gets its stored id after its runtime id.
    const { focusedSessionId, focusedStoredSessionId, focusedSessionProfile } = host.state;
    for (const part of [focusedSessionId, focusedStoredSessionId, focusedSessionProfile]) {
      ctx.onDispose(part.listen(() => relay.followFocus()));
    }
    relay.followFocus();
    // An engine that is down must not raise a toast after every turn. `clew status` names the cause.
    const quietly = (/** @type {Promise<void>} */ work) =>
      work.catch((error) => console.warn("Clew:", error));
    ctx.onEvent("message.complete", (event) => quietly(relay.afterTurn(event)));
    ctx.register({
      id: "relay",
      area: "statusBar.right",
      order: 140,
      render: () => jsx(Chip, { relay }),
    });
    ctx.registerSettingsPage?.({
      id: "handoff",
      title: "Clew hand-off",
      render() {
        if (!relay.settings.get()) report(relay.loadSettings());
        return jsx(SettingsPage, { relay });
      },
    });
  },
};
