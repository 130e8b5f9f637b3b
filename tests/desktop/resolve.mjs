// Gives the plugin the stand-in, and refuses what the app would refuse.

const STAND_IN = new URL("sdk.mjs", import.meta.url).href;
const PROVIDED = ["@hermes/plugin-sdk", "react/jsx-runtime"];

export function resolve(specifier, context, next) {
  if (!context.parentURL?.endsWith("/plugin.js")) return next(specifier, context);
  if (!PROVIDED.includes(specifier)) throw new Error(`the app cannot import ${specifier}`);
  return { url: STAND_IN, shortCircuit: true };
}
