/**
 * The first screen of a chat, which teaches by doing.
 *
 * @import { Session } from "../state/session.js"
 * @typedef {{name: import("../lib/ui.js").IconName, title: string, start: () => unknown}} Starter
 */

import { call, request, route } from "../lib/api.js";
import { html, icon, logo, spinner, styles } from "../lib/ui.js";
import { language, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Code } from "./parts.js";

styles(import.meta.url);

const t = words({
  title: ["What needs doing?", "어떤 일을 도와드릴까요?"],
  promise: ["Check, search and change one channel or hundreds at once. Nothing is written until you approve it.", "채널 하나든 수백 개든 한 번에 진단하고, 찾고, 고칩니다. 승인하기 전에는 아무것도 바뀌지 않습니다."],
  replace: ["Replace a text everywhere", "모든 곳에서 글 바꾸기"],
  replaceText: ["Preview every change in many channels, and approve once.", "여러 채널에서 바뀔 내용을 미리 보고 한 번에 승인합니다."],
  sample: ["Diagnose a sample channel", "샘플 채널 진단하기"],
  diagnose: ["Diagnose a channel", "채널 진단하기"],
  diagnoseText: ["See what is active, what is missing and what is broken.", "사용 중인 설정과 빠지거나 잘못된 곳을 찾습니다."],
  example: ["Import the example workbook", "예제 엑셀 가져오기"],
  exampleText: ["Preview each row as a change, then approve it or not.", "행마다 바뀔 내용을 미리 보고 승인합니다."],
  sheet: ["Import a spreadsheet", "스프레드시트 가져오기"],
  help: ["See the commands", "명령어 보기"],
  select: ["Select several channels", "여러 채널 선택하기"],
  query: ["Query the records", "레코드 조회하기"],
  change: ["Change many records", "여러 레코드 바꾸기"],
  causes: ["Find why the bot fails", "봇이 실패하는 원인 찾기"],
  history: ["See what was changed", "변경 기록 보기"],
  schedule: ["Schedule a daily check", "매일 진단 예약하기"],
  everyWeekday: ["/schedule weekdays 9:00 /diagnose", "/schedule 평일 9:00 /diagnose"],
  noModel: ["No language model is set, so only commands work.", "언어 모델이 설정되지 않아 명령어만 사용할 수 있습니다."],
  setModel: ["How to set one", "설정 방법"],
  hosted: ["With OpenAI", "OpenAI를 쓸 때"],
  local: ["With any OpenAI-compatible server", "OpenAI 호환 서버를 쓸 때"],
});

/** The built-in pack's sandbox has a channel with many faults, an empty one, and ordinary ones in both languages. */
const SAMPLE = {
  pack: "channel",
  environment: "sandbox",
  faulty: "1002",
  empty: "1003",
  several: "1004-1023",
  every: "1001-1050",
  talkative: { en: "1001", ko: "1004" },
  replace: { en: '/replace "within seven days" "within 14 days"', ko: '/replace "7일 안에" "14일 안에"' },
  change: {
    en: "/change UPDATE api.rules SET instruction = instruction || ' We are closed on public holidays.' WHERE title = 'Opening hours'",
    ko: "/change UPDATE api.rules SET instruction = instruction || ' 공휴일은 쉽니다.' WHERE title = '운영 시간'",
  },
  query: "/query SELECT _channel, count(*) AS rules FROM api.rules GROUP BY 1 ORDER BY 2 DESC",
};

export function Greeting() {
  return html`<div class="column greeting">${logo()}<h2>${t("title")}</h2><p>${t("promise")}</p></div>`;
}

/** @param {{session: Session, pick: (next?: () => void) => void}} props */
export function Starters({ session, pick }) {
  const [working, setWorking] = useState("");
  const { me } = session.workspace.state;
  const { channel, environment } = session.state.chat;
  const sandbox = me?.pack === SAMPLE.pack && environment === SAMPLE.environment;
  const example = `rules.${language()}.xlsx`;
  const editable = me?.editable[0];
  const readable = editable ?? me?.resources[0];
  const has = (/** @type {string} */ command) => me?.commands.some((each) => each.name === command);

  /** Goes on once the chat has a channel: the user's own choice, or else the sample's. @param {string} title @param {string} sample @param {() => unknown} next */
  async function inChannels(title, sample, next) {
    if (channel) return next();
    const found = sandbox ? (await call("GET", "/v1/channels", { query: { q: sample, environment } })).items : [];
    if (!found.length) return pick(() => Promise.resolve(next()).catch(session.workspace.report));
    session.set({ chat: { ...session.state.chat, title } });
    await session.target(found, environment);
    return next();
  }

  /** Begins a command for the user to finish, with the caret at the `|`. @param {string} text */
  function begin(text) {
    session.draft.set({ text: text.replace("|", "") });
    const box = /** @type {HTMLTextAreaElement | null} */ (document.getElementById("message"));
    requestAnimationFrame(() => (box?.focus(), box?.setSelectionRange(text.indexOf("|"), text.indexOf("|"))));
  }

  async function importExample() {
    const workbook = await (await request("GET", route`/v1/examples/${example}`)).blob();
    await session.draft.attach([new File([workbook], example)]);
    const file = session.draft.takeFile(example);
    if (file) session.send("/import rules", [file]);
  }

  function importOwn() {
    if (!session.draft.state.text.trim()) session.draft.set({ text: "/import " });
    document.getElementById("attach")?.click();
  }

  /** @param {Starter["name"]} name @param {string} title @param {string} sample @param {() => unknown} next @returns {Starter} */
  const job = (name, title, sample, next) => ({ name, title, start: () => inChannels(title, sample, next) });
  const send = (/** @type {string} */ text) => () => session.send(text);

  const cards = [
    editable && {
      ...job("git-compare-arrows", t("replace"), SAMPLE.several, sandbox ? send(SAMPLE.replace[language()]) : () => begin('/replace "|" ""')),
      tone: "warn",
      text: t("replaceText"),
    },
    { ...job("stethoscope", t(sandbox && !channel ? "sample" : "diagnose"), SAMPLE.faulty, send("/diagnose")), tone: "accent", text: t("diagnoseText") },
    me?.role !== "viewer" && {
      ...(sandbox && me.examples.includes(example) ? job("file-spreadsheet", t("example"), SAMPLE.empty, importExample) : job("file-spreadsheet", t("sheet"), SAMPLE.empty, importOwn)),
      tone: "good",
      text: t("exampleText"),
    },
  ];
  /** @type {(Starter | "" | false | undefined)[]} */
  const others = [
    { name: "layers", title: t("select"), start: () => pick() },
    readable && job("table", t("query"), SAMPLE.several, send(sandbox ? SAMPLE.query : `/query SELECT * FROM ${table(readable)} LIMIT 50`)),
    editable && job("pencil", t("change"), SAMPLE.several, sandbox ? send(SAMPLE.change[language()]) : () => begin(`/change UPDATE ${table(editable)} SET | WHERE `)),
    // Without a model, a diagnosis still shows the rates and the answers that come before a hand-off.
    has("causes") && job("bot", t("causes"), SAMPLE.talkative[language()], send(me?.model ? "/causes" : "/diagnose")),
    job("clock", t("history"), SAMPLE.every, send("/history")),
    job("calendar-clock", t("schedule"), SAMPLE.several, send(t("everyWeekday"))),
    { name: "terminal", title: t("help"), start: send("/help") },
  ];

  /** @param {Starter} starter */
  async function run({ name, start }) {
    setWorking(name);
    await Promise.resolve(start()).catch(session.workspace.report);
    setWorking("");
  }

  const picture = (/** @type {Starter} */ { name }) => (working === name ? spinner() : icon(name));
  return html`<div class="column starters">
    <div class="starter-cards">
      ${cards.map((starter) => starter && html`<button class="card starter" disabled=${working !== ""} onClick=${() => run(starter)}>
        <span class="tile" data-tone=${starter.tone}>${picture(starter)}</span>
        <b>${starter.title}</b><span class="muted">${starter.text}</span>
      </button>`)}
    </div>
    <div class="starter-others">
      ${others.map((starter) => starter && html`<button class="button small" disabled=${working !== ""} onClick=${() => run(starter)}>${picture(starter)}${starter.title}</button>`)}
    </div>
    ${!me?.model && html`<details class="no-model">
      <summary>${t("noModel")} <b>${t("setModel")}</b></summary>
      <${Code} wrapped label=${t("hosted")} text="OPENAI_API_KEY=sk-... deskhand serve" />
      <${Code} wrapped label=${t("local")} text="OPENAI_BASE_URL=http://localhost:11434/v1 DESKHAND_MODEL=NAME deskhand serve" />
    </details>`}
  </div>`;
}

/** @param {string} resource */
const table = (resource) => `api."${resource.replaceAll('"', '""')}"`;
