// Uses the desktop plugin as a user would, and prints the chats that it went through.

import assert from "node:assert/strict";
import { register } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, ctx, host, shown } from "./sdk.mjs";

register("./resolve.mjs", import.meta.url);
const { default: plugin } = await import("../../plugin/desktop/plugin.js");
const runtimeId = () => host.state.focusedSessionId.get();
const setting = (title) =>
  shown.settings().children.find((row) => (row.title ?? row.label).includes(title));

async function until(what, condition) {
  for (const giveUp = Date.now() + 90_000; !condition(); await sleep(25)) {
    assert.deepEqual(shown.errors, []);
    assert.ok(Date.now() < giveUp, `gave up waiting for ${what}`);
  }
}

async function say(text) {
  const session_id = runtimeId();
  await host.request("prompt.submit", { session_id, text });
  await until("the reply", () => !host.state.busyBySession.get()[session_id]);
}

await connect();
plugin.register(ctx);
await shown.chip().onClick();
assert.match(shown.toasts.pop().message, /Open the chat/);

const created = await host.request("session.create", { source: "desktop" });
await host.openSession(created.stored_session_id);
const replying = say("Move the DNS zone. Never push without asking.");
await shown.chip().onClick();
assert.match(shown.toasts.pop().message, /Wait for the reply/);
await replying;
await host.request("session.title", { session_id: runtimeId(), title: "Bugfix-6" });

// By default a full chat is offered a relay once, and the chip starts it.
await say("Fill it up");
await until("the offer", () => shown.toasts.length);
assert.match(shown.toasts.pop().message, /69% full/);
assert.equal(shown.chip().children, "Relay 69%");
await say("Fill it up again");
await Promise.all([shown.chip().onClick(), shown.chip().onClick()]);
assert.equal(shown.opened.length, 2);
assert.equal(shown.toasts.length, 1);
await shown.system[0].onActivate();
assert.equal(shown.opened.pop(), shown.opened[1]);
await say("First words in the second chat");

// At a lower threshold it relays by itself, with the agent's own summary.
await until("the settings", () => setting("fills up").action.value === "offer");
await setting("fills up").action.onChange("auto");
await setting("Threshold").action.onChange("30");
assert.equal(setting("Threshold").action.value, "30");
setting("agent").onChange(true);
await say("Half fill it");
await until("the automatic relay", () => shown.opened.length === 3);
await say("First words in the third chat");

await setting("Marks").action.onClick();
assert.deepEqual(shown.errors, []);
console.log(JSON.stringify(shown.opened));
process.exit(0);
