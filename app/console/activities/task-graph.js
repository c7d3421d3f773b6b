/**
 * A task's steps as a diagram, with an edit's changes and one walk marked.
 *
 * @import { Edge, Shown, TaskNode, Walk } from "./task-types.js"
 * @typedef {{id: string, width: number, height: number, node?: TaskNode, stub?: "end" | "missing" | "loop", target?: string}} Box
 */

import { html, icon, styles } from "../lib/ui.js";
import { language, words } from "../lib/words.js";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
import { arrange } from "./task-layout.js";

styles(import.meta.url);

const t = words({
  graph: ["Steps of the task", "태스크의 단계"],
  message: ["Say", "안내"],
  remember: ["Ask", "질문"],
  api: ["Call API", "API 호출"],
  branch: ["Decide", "분기"],
  agent: ["Converse", "자유 대화"],
  handoff: ["Hand off", "상담원 연결"],
  on: ["By {names}", "{names} 값에 따라"],
  team: ["To the team {team}", "{team} 팀으로"],
  default: ["otherwise", "그 외"],
  on_error: ["on error", "오류 시"],
  next: ["on success", "성공 시"],
  end: ["End", "종료"],
  missing: ["No step “{id}”", "“{id}” 단계 없음"],
  loop: ["Back to “{id}”", "“{id}”(으)로 돌아감"],
  added: ["Added", "추가"],
  changed: ["Changed", "변경"],
  removed: ["Removed", "삭제"],
});

const PICTURES = /** @type {const} */ ({ message: "message-square", remember: "circle-question-mark", api: "globe", branch: "git-branch", agent: "bot", handoff: "user-check" });
export const TONES = { added: "good", changed: "warn", removed: "bad" };
const SMALLEST = 0.72;

export const sameEdge = (/** @type {Edge} */ one) => (/** @type {Edge} */ other) => one.node === other.node && one.label === other.label;

/** @param {Shown} shown @param {Edge} edge */
export function caption({ edges }, edge) {
  if (edge.label === "next" && !edges?.some(sameEdge({ ...edge, label: "on_error" }))) return "";
  const test = edges?.find(sameEdge(edge))?.test;
  return test?.replace(/ (<=|>=|!=|==) /, (_, op) => ` ${"≤≥≠="["<>!=".indexOf(op[0])]} `) ?? t(/** @type {"default"} */ (edge.label));
}

/** @param {Shown["changes"][number]} change */
export const kindOf = ({ field, after }) => (field ? "changed" : after ? "added" : "removed");
export const kindName = (/** @type {keyof typeof TONES} */ kind) => t(kind);

/** @param {{shown: Shown, walk: Walk | null}} props */
export function TaskGraph({ shown, walk }) {
  const { boxes, links, at, paths, labels, width, height } = useMemo(() => plan(shown), [shown, language()]);
  const frame = useRef(/** @type {HTMLElement | null} */ (null));
  const [room, setRoom] = useState(width);
  const arrow = useId();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setRoom(contentRect.width));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const zoom = Math.max(SMALLEST, Math.min(1, (room - 1) / width));
  useLayoutEffect(() => {
    const { x } = at(`step ${walk?.path.at(-1) ?? boxes[0].node?.id}`);
    frame.current?.scrollTo({ left: x * zoom - room / 2 });
  }, [walk, room]);

  const taken = (/** @type {Edge} */ edge) => walk?.edges.some(sameEdge(edge));
  const edited = (/** @type {Edge} */ edge) => shown.edges_before?.every((old) => !sameEdge(edge)(old) || old.target !== edge.target || old.test !== edge.test);
  const look = (/** @type {Edge} */ edge) => (taken(edge) ? "accent" : shown.uncovered.some(sameEdge(edge)) ? "untried" : edited(edge) ? "warn" : "");
  const place = (/** @type {import("./task-layout.js").Spot} */ spot) => ({ left: `${spot.x - spot.width / 2}px`, top: `${spot.y - spot.height / 2}px`, width: `${spot.width}px`, height: `${spot.height}px` });

  /** @param {Box} box */
  function drawn({ id, node, stub = "end", target = "" }) {
    if (!node) {
      const reached = links.some((link) => link.to === id && taken(link.edge));
      return html`<li class="task-pill" aria-hidden="true" data-tone=${stub !== "end" ? "bad" : reached ? "accent" : ""} style=${place(at(id))}><span class="clip">${t(stub, { id: target })}</span></li>`;
    }
    const change = shown.changes.find((each) => each.node === node.id);
    const kind = change && kindOf(change);
    const ways = links.filter((link) => link.from === id).map(({ edge }) => `${caption(shown, edge)} → ${edge.target ?? t("end")}`);
    return html`<li class="task-node" data-node=${node.id} data-change=${kind} data-passed=${walk?.path.includes(node.id)} title=${gist(node)} style=${place(at(id))}>
      <span class="task-kind">${icon(PICTURES[node.type])}<b>${t(node.type)}</b><code class="clip">${node.id}</code></span>
      <span class="task-gist">${gist(node)}</span>
      ${kind && html`<span class="badge" data-tone=${TONES[kind]}>${t(kind)}</span>`}
      <span class="unseen">${ways.join("; ")}</span>
    </li>`;
  }

  return html`<div class="task-graph" ref=${frame} role="group" aria-label=${t("graph")} tabindex="0">
    <div style=${{ width: `${width}px`, height: `${height}px`, zoom }}>
      <svg width=${width} height=${height} aria-hidden="true">
        ${["", "accent", "warn", "untried"].map((each) => html`<marker id=${arrow + each} data-look=${each} viewBox="0 0 8 8" refX="7.5" refY="4" markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse" orient="auto"><path d="M1,0.5 8,4 1,7.5z" /></marker>`)}
        ${links.map(({ edge }, number) => html`<path d=${paths[number]} data-look=${look(edge)} marker-end="url(#${arrow + look(edge)})" />`)}
      </svg>
      <ul class="task-steps">${boxes.map(drawn)}</ul>
      ${links.map(({ edge, width: labelled }, number) => labelled > 0 && html`<span class="task-pill label" aria-hidden="true" data-look=${edited(edge) ? "warn" : look(edge)} title=${caption(shown, edge)} style=${place(labels[number])}><span class="clip">${caption(shown, edge)}</span></span>`)}
    </div>
  </div>`;
}

/** @param {TaskNode} node */
function gist({ type, text, prompt, instruction, method, url = "", cases = [], team = "" }) {
  if (type === "api") return `${method} ${url.replace(/^https?:\/\//, "")}`;
  if (type === "branch") return t("on", { names: [...new Set(cases.map((each) => each.variable))].join(", ") });
  return type === "handoff" ? t("team", { team }) : (text ?? prompt ?? instruction ?? "");
}

/** An edge that ends the task, leads nowhere or goes back gets a stub of its own, so even an unsound task is drawn. @param {Shown} shown */
function plan(shown) {
  const nodes = new Map(shown.task.nodes.map((node) => [node.id, node]));
  const wide = (/** @type {string} */ text) => Math.min(170, 20 + [...text].reduce((sum, char) => sum + (char > "⿿" ? 11.5 : 6.4), 0));
  /** @type {Box[]} */
  const boxes = [];
  /** @type {(import("./task-layout.js").Link & {edge: Edge})[]} */
  const links = [];
  const seen = new Set(), open = new Set();

  /** @param {TaskNode} node */
  function visit(node) {
    if (seen.has(node.id)) return;
    seen.add(node.id), open.add(node.id);
    for (const edge of (shown.edges ?? []).filter((each) => each.node === node.id).reverse()) {
      const next = nodes.get(edge.target ?? ""), text = caption(shown, edge), target = edge.target ?? "";
      const stub = !target ? "end" : !next ? "missing" : open.has(next.id) ? "loop" : null;
      const to = stub ? `stub ${links.length}` : `step ${target}`;
      links.unshift({ from: `step ${node.id}`, to, width: text ? wide(text) : 0, edge });
      if (stub) boxes.unshift({ id: to, stub, target, width: wide(t(stub, { id: target })) + 8, height: 24 });
      else if (next) visit(next);
    }
    open.delete(node.id);
    boxes.unshift({ id: `step ${node.id}`, node, width: 196, height: node.type === "branch" || node.type === "handoff" ? 54 : 70 });
  }

  for (const node of [nodes.get(shown.task.start), ...nodes.values()]) if (node) visit(node);
  return { boxes, links, ...arrange(boxes, links) };
}
