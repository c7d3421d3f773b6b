import assert from "node:assert/strict";
import test from "node:test";
import { frames } from "../../app/console/lib/sse.js";

const BYTES = new TextEncoder().encode('id: 1.0\ndata: {"delta":"한글"}\n\n: ping\n\nid: 2.0\ndata: {"delta":"🙂"}\n\n');
const FRAMES = [{ id: "1.0", event: { delta: "한글" } }, { id: "2.0", event: { delta: "🙂" } }];

async function read(body, silence) {
  const found = [];
  for await (const batch of frames(body, new AbortController().signal, silence)) found.push(...batch);
  return found;
}

test("a stream reads the same wherever the network splits it", async () => {
  for (let cut = 1; cut < BYTES.length; cut++) {
    assert.deepEqual(await read(ReadableStream.from([BYTES.slice(0, cut), BYTES.slice(cut)])), FRAMES);
  }
});

test("an event that is cut off is dropped", async () => {
  assert.deepEqual(await read(ReadableStream.from([BYTES.slice(0, -1)])), FRAMES.slice(0, 1));
});

test("a silent connection is given up", async () => {
  assert.deepEqual(await read(new ReadableStream({ start: (stream) => stream.enqueue(BYTES) }), 5), FRAMES);
});
