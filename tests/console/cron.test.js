import assert from "node:assert/strict";
import { test } from "node:test";
import { toChoices, toCron } from "../../app/console/schedules/cron.js";

test("opening a schedule in the editor and saving it keeps its times", () => {
  const kept = { hourly: "5 * * * *", daily: "30 18 * * *", weekly: "0 9 * * 0,3", monthly: "0 0 L * *" };
  for (const [repeat, cron] of Object.entries(kept)) assert.deepEqual([toChoices(cron).repeat, toCron(toChoices(cron))], [repeat, cron]);
  assert.equal(toCron(toChoices("0 9 * * 5-7")), "0 9 * * 0,5,6");
  for (const cron of ["0 * * * 1", "0 9 1 * 1", "*/15 * * * *", "0 9 * 2 *", "0 9 * * 1#2"]) assert.equal(toCron(toChoices(cron)), cron);
});
