/** A hook for a view that shows what one GET returns. */

import { useEffect, useState } from "../vendor/hooks.js";
import { call } from "./api.js";

/**
 * The previous reply stays in `data` while the next is on its way, so a list does not blink as one types.
 * @param {string} path @param {Record<string, string | number | null>} query @param {number} delay
 * @param {unknown} version It is read again when this changes.
 * @returns {{data: any, error: unknown, fresh: boolean, again: () => void}}
 */
export function useReading(path, query = {}, delay = 0, version = null) {
  const [attempt, setAttempt] = useState(0);
  const [reply, setReply] = useState({ key: "", data: null, error: null });
  const key = JSON.stringify([path, query, attempt, version]);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const read = () =>
      call("GET", path, { query, signal }).then(
        (data) => signal.aborted || setReply({ key, data, error: null }),
        (error) => signal.aborted || setReply({ key, data: null, error }),
      );
    const timer = setTimeout(read, delay);
    return () => (clearTimeout(timer), controller.abort());
  }, [key]);
  return { data: reply.data, error: reply.error, fresh: reply.key === key, again: () => setAttempt(attempt + 1) };
}
