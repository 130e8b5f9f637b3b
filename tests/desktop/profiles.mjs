// A chat of another profile than the active one, whose provider reports no usage. No Hermes runs.

import assert from "node:assert/strict";
import { register } from "node:module";
import { setImmediate as settle } from "node:timers/promises";
import { ctx, emit, host, shown } from "./sdk.mjs";

register("./resolve.mjs", import.meta.url);
const { default: plugin } = await import("../../plugin/desktop/plugin.js");
const reached = new Set();
let percent = 12;

host.request = async (method) => reached.add(`active ${method}`);
host.profileRoutes = async () => ["home", "lab"].map((profile) => ({ profile }));
host.requestProfile = async ({ profile }, method) => {
  reached.add(`${profile} ${method}`);
  return { context_percent: percent, stored_session_id: "next" };
};
host.openSession = () => {};
ctx.rest = async (path, { body }) => reached.add(`${path} ${body.args[1]}`);

plugin.register(ctx);
host.state.focusedSessionProfile.set("lab");
host.state.focusedSessionId.set("live");
host.state.focusedStoredSessionId.set("stored");
await settle();
assert.equal(shown.chip().children, "Relay 12%");

percent = 34;
emit({ type: "message.complete", session_id: "live", payload: { status: "complete" } });
await settle();
assert.equal(shown.chip().children, "Relay 34%");

await shown.chip().onClick();
assert.deepEqual(shown.errors, []);
assert.deepEqual([...reached].sort(), [
  "/command?profile=lab check",
  "/command?profile=lab link",
  "/command?profile=lab seed",
  "lab session.context_breakdown",
  "lab session.create",
]);
