import assert from "node:assert/strict";
import test from "node:test";
import { EMPTY, reduce, visible } from "../../app/console/state/transcript.js";

const RUN = [
  { type: "RUN_STARTED", runId: "r1" },
  { type: "TOOL_CALL_START", toolCallId: "c1", toolCallName: "call_api" },
  { type: "TOOL_CALL_ARGS", toolCallId: "c1", delta: '{"path":' },
  { type: "TOOL_CALL_ARGS", toolCallId: "c1", delta: '"/rules"}' },
  { type: "ACTIVITY_SNAPSHOT", messageId: "a1", activityType: "diagnosis", content: { step: 1 } },
  { type: "TOOL_CALL_RESULT", messageId: "result_4", toolCallId: "c1", content: "[]" },
  { type: "TEXT_MESSAGE_START", messageId: "m1", metadata: { covers: "a1" } },
  { type: "TEXT_MESSAGE_CONTENT", messageId: "m1", delta: "안녕" },
  { type: "ACTIVITY_SNAPSHOT", messageId: "a1", activityType: "diagnosis", content: { step: 2 } },
  { type: "TEXT_MESSAGE_CONTENT", messageId: "m1", delta: "하세요" },
  { type: "TEXT_MESSAGE_END", messageId: "m1" },
  { type: "RUN_FINISHED", outcome: { type: "success" } },
];
const whole = RUN.reduce(reduce, EMPTY);

test("deltas join, and a snapshot replaces its activity in place", () => {
  const [call, activity, , text] = whole.messages;
  assert.equal(call.toolCalls[0].function.arguments, '{"path":"/rules"}');
  assert.deepEqual(activity.content, { step: 2 });
  assert.equal(text.content, "안녕하세요");
});

test("replaying a run over any part of itself doubles nothing", () => {
  for (let cut = 0; cut <= RUN.length; cut++) {
    const { messages } = RUN.slice(0, cut).reduce(reduce, EMPTY);
    assert.deepEqual([{ type: "MESSAGES_SNAPSHOT", messages }, ...RUN].reduce(reduce, EMPTY), whole);
  }
});

test("text that repeats an activity shows only where that has no view", () => {
  const ids = (drawn) => visible(whole.messages, () => drawn).map((each) => each.message.id);
  assert.deepEqual(ids(true), ["c1", "a1"]);
  assert.deepEqual(ids(false), ["c1", "a1", "m1"]);
});

test("a failure ends the run with its reason", () => {
  const failed = [RUN[0], { type: "RUN_ERROR", code: "model_down", message: "Down." }].reduce(reduce, EMPTY);
  assert.deepEqual(failed.messages[0].content, { status: "failed", code: "model_down", message: "Down." });
  assert.equal(failed.run, undefined);
});
