/** Reads a stream of server-sent events. `EventSource` can neither POST nor start from an ID. */

/** @typedef {{id: string | null, event: import("../types.js").StreamEvent}} Frame */

/**
 * Yields the whole events of each chunk. It ends when the stream does, for any reason: an event that was
 * cut in two is dropped, and comes again on resuming.
 * @param {ReadableStream<Uint8Array>} body
 * @param {AbortSignal} signal
 * @param {number} silence Milliseconds without even a ping, after which the connection is taken for dead.
 * @returns {AsyncGenerator<Frame[]>}
 */
export async function* frames(body, signal, silence = 60_000) {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  const hangUp = () => reader.cancel().catch(() => {});
  signal.addEventListener("abort", hangUp);
  let rest = "";
  try {
    for (;;) {
      const timer = setTimeout(hangUp, silence);
      const chunk = await reader.read().catch(() => null);
      clearTimeout(timer);
      if (!chunk?.value) return;
      const blocks = (rest + decoder.decode(chunk.value, { stream: true })).split("\n\n");
      rest = blocks.pop() ?? "";
      yield blocks.flatMap(parse);
    }
  } finally {
    signal.removeEventListener("abort", hangUp);
    hangUp();
  }
}

/** @param {string} block @returns {Frame[]} */
function parse(block) {
  const lines = block.split("\n");
  const field = (/** @type {string} */ name) => lines.find((line) => line.startsWith(name))?.slice(name.length).trim();
  const data = field("data:");
  return data ? [{ id: field("id:") ?? null, event: JSON.parse(data) }] : [];
}
