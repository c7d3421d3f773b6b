import assert from "node:assert/strict";
import test from "node:test";
import { completions } from "../../app/console/lib/completions.js";

const usages = { channels: "[TEXT]", channel: "ID", import: "[RESOURCE]", export: "RESOURCE" };
const offer = { commands: Object.entries(usages).map(([name, usage]) => ({ name, usage })), resources: ["rules", "tasks"] };

// A trailing "!" marks what Enter would send as it stands.
for (const [typed, expected] of [
  ["/CH", ["/channels", "/channel"]],
  ["/channel", ["/channel", "/channels"]],
  ["/import", ["/import!"]],
  ["/import ", []],
  ["/import r", ["/import rules"]],
  ["/import rules", ["/import rules!"]],
  ["/export ", ["/export rules", "/export tasks"]],
  ["/channel r", []],
  ["see /import", []],
]) {
  test(`"${typed}" completes to ${JSON.stringify(expected)}`, () => {
    assert.deepEqual(completions(typed, offer).map((each) => each.text + (each.whole ? "!" : "")), expected);
  });
}
