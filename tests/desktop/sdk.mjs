// A stand-in for the desktop app's plugin SDK, and for React's element factory, that talks to a
// real Hermes backend as the app does: JSON-RPC over a WebSocket, and plugin routes over HTTP.

const { HERMES_URL, HERMES_DASHBOARD_SESSION_TOKEN: HERMES_TOKEN } = process.env;
let socket;
const answers = new Map();
const listeners = new Set();

/** What the plugin has shown or registered. */
export const shown = { toasts: [], errors: [], system: [], opened: [], chip: null, settings: null };

export function atom(value) {
  const watchers = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const watcher of watchers) watcher(next);
    },
    listen: (watcher) => watchers.add(watcher) && (() => watchers.delete(watcher)),
  };
}

export const useValue = (store) => store.get();
export const jsx = (type, props) => (typeof type === "function" ? type(props) : { type, ...props });
export const jsxs = jsx;
export const Button = "Button";
export const ListRow = "ListRow";
export const SegmentedControl = "SegmentedControl";
export const ToggleRow = "ToggleRow";

function setBusy(session, busy) {
  host.state.busyBySession.set({ ...host.state.busyBySession.get(), [session]: busy });
}

export const host = {
  state: {
    focusedSessionId: atom(null),
    focusedStoredSessionId: atom(null),
    focusedSessionProfile: atom(null),
    focusedUsage: atom(null),
    busyBySession: atom({}),
  },
  async request(method, params) {
    const id = answers.size + 1;
    if (method === "prompt.submit") setBusy(params.session_id, true);
    socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    const { result, error } = await new Promise((resolve) => answers.set(id, resolve));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  },
  async openSession(stored) {
    const { sessions } = await host.request("session.active_list", {});
    host.state.focusedUsage.set(null);
    host.state.focusedSessionId.set(sessions.find((one) => one.session_key === stored).id);
    host.state.focusedStoredSessionId.set(stored);
    shown.opened.push(stored);
  },
  notify: (toast) => shown.toasts.push(toast),
  notifyError: (error) => shown.errors.push(error),
};

const storage = new Map();

export const ctx = {
  register: ({ render }) => Object.assign(shown, { chip: render }),
  registerSettingsPage: ({ render }) => Object.assign(shown, { settings: render }),
  onDispose() {},
  onEvent(type, run) {
    const listener = { type, run };
    listeners.add(listener);
    return () => listeners.delete(listener);
  },
  setTimeout(run, milliseconds) {
    const timer = setTimeout(run, milliseconds);
    return () => clearTimeout(timer);
  },
  async rest(path, { method, body }) {
    const headers = { "Content-Type": "application/json", "X-Hermes-Session-Token": HERMES_TOKEN };
    const request = { method, headers, body: JSON.stringify(body) };
    const response = await fetch(`${HERMES_URL}/api/plugins/clew${path}`, request);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  },
  storage: { get: (key, fallback) => storage.get(key) ?? fallback, set: storage.set.bind(storage) },
  os: { notify: (notice) => shown.system.push(notice) },
};

/** The app's own bookkeeping: the meter, and the busy flag, which clears after the reply. */
async function settle({ session_id, payload }) {
  if (session_id === host.state.focusedSessionId.get()) host.state.focusedUsage.set(payload.usage);
  const isWorking = (one) => one.id === session_id && one.status !== "idle";
  while ((await host.request("session.active_list", {})).sessions.some(isWorking));
  setBusy(session_id, false);
}

export function emit(event) {
  for (const { type, run } of [...listeners]) if (type === event?.type) run(event);
}

export async function connect() {
  socket = new WebSocket(`${HERMES_URL.replace("http", "ws")}/api/ws?token=${HERMES_TOKEN}`);
  ctx.onEvent("message.complete", settle);
  socket.onmessage = ({ data }) => {
    for (const frame of data.split("\n").filter(Boolean).map(JSON.parse)) {
      answers.get(frame.id)?.(frame);
      emit(frame.params);
    }
  };
  await new Promise((resolve) => ctx.onEvent("gateway.ready", resolve));
}
