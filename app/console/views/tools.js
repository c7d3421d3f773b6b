/** A tool call as one readable line, which opens to show what was sent and what came back. */

import { html, icon, spinner, styles } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Code } from "./parts.js";

styles(import.meta.url);

const t = words({
  call_api: ["API request", "API 요청"],
  find_operations: ["Look up the API", "API 찾아보기"],
  load_skill: ["Read the guide", "가이드 읽기"],
  read_file: ["Read a file", "파일 읽기"],
  grep_file: ["Search a file", "파일 검색"],
  view_image: ["Look at an image", "이미지 보기"],
  search_knowledge: ["Search files and knowledge", "파일·지식 검색"],
  describe_tables: ["Look at the tables", "표 구조 확인"],
  query_tables: ["Run a query", "쿼리 실행"],
  propose_changes: ["Prepare the changes", "변경안 준비"],
  derive_columns: ["Have the model read each row", "모델로 행마다 읽기"],
  run_command: ["Run a command", "명령어 실행"],
  select_channel: ["Choose the channel", "채널 선택"],
  diagnose_channel: ["Diagnose the channel", "채널 진단"],
  propose_import: ["Prepare an import", "가져오기 준비"],
  upload_file: ["Hand in a file", "파일 받기"],
  blocked: ["Blocked", "차단됨"],
  failed: ["Failed", "실패"],
  unfinished: ["Not finished", "완료되지 않음"],
  running: ["Running", "실행 중"],
  input: ["Input", "입력"],
  output: ["Result", "결과"],
});

/** Each tool's icon, and the arguments that say most. Any other tool shows its own name. @type {Record<string, [import("../lib/ui.js").IconName, ...string[]]>} */
const TOOLS = {
  call_api: ["globe", "method", "path"],
  find_operations: ["search", "query"],
  load_skill: ["book-open", "name"],
  read_file: ["file-text"],
  grep_file: ["search", "pattern"],
  view_image: ["file-text"],
  search_knowledge: ["search"],
  describe_tables: ["file-spreadsheet", "question"],
  query_tables: ["file-spreadsheet"],
  propose_changes: ["file-spreadsheet", "title"],
  derive_columns: ["file-spreadsheet"],
  run_command: ["terminal", "text"],
  select_channel: ["hash", "query"],
  diagnose_channel: ["stethoscope", "channel"],
  propose_import: ["file-spreadsheet", "resource", "sheet"],
  upload_file: ["upload", "name"],
};
const BLOCKED = ["not_allowed", "bad_path", "role_forbidden", "no_channel", "channel_forbidden", "channel_not_named", "user_only", "not_a_read", "not_a_write"];

/** @param {{call: import("../types.js").ToolCall, result?: import("../types.js").Message, live: boolean, step?: string}} props */
export function ToolLine({ call, result, live, step }) {
  const [open, setOpen] = useState(false);
  const { name, arguments: given } = call.function;
  const known = Object.hasOwn(TOOLS, name);
  const [picture, ...telling] = known ? TOOLS[name] : /** @type {const} */ (["wrench", "query"]);
  const values = parsed(given);
  const detail = telling.map((each) => values?.[each]).filter((value) => ["string", "number"].includes(typeof value)).join(" ");
  const stopped = result?.error === "stopped";
  const outcome = stopped || (!result && !live) ? "unfinished" : result?.error ? (BLOCKED.includes(result.error) ? "blocked" : "failed") : null;
  return html`<details class="tool" onToggle=${(/** @type {ToggleEvent} */ event) => setOpen(event.newState === "open")}>
    <summary>
      <span class="tool-line">
        ${live && !result ? html`${spinner()}<span class="unseen">${t("running")}</span>` : icon(outcome === "blocked" ? "shield-ban" : picture)}
        <span class="tool-name clip">${known ? t(/** @type {any} */ (name)) : name.replaceAll("_", " ")}</span>
        ${detail && html`<code class="clip">${detail}</code>`}
        ${step && html`<span class="badge" data-tone="">${step.replace(/#[0-9a-f]+$/, "")}</span>`}
        ${outcome && html`<span class="badge" data-tone=${{ blocked: "warn", failed: "bad", unfinished: "" }[outcome]}>${t(outcome)}</span>`}
        <span class="chevron">${icon("chevron-right")}</span>
      </span>
      ${result?.error && !stopped && html`<span class="tool-why">${result.content.replace(/^Error \(\w+\): /, "")}</span>`}
    </summary>
    ${open && html`<div class="tool-detail">
      <${Code} wrapped label="${t("input")} · ${name}" text=${values ? JSON.stringify(values, null, 2) : given} />
      ${result && html`<${Code} wrapped label=${t("output")} text=${result.content} />`}
    </div>`}
  </details>`;
}

/** A model's arguments may be cut off, or not JSON at all. @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
