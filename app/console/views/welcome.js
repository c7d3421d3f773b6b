/**
 * The first screen of a chat, which teaches by doing.
 *
 * @import { Session } from "../state/session.js"
 * @typedef {{name: import("../lib/ui.js").IconName, tone: string, title: string, text: string, start: () => unknown}} Starter
 */

import { request, route } from "../lib/api.js";
import { html, icon, logo, spinner, styles } from "../lib/ui.js";
import { language, words } from "../lib/words.js";
import { useState } from "../vendor/hooks.js";
import { Code } from "./parts.js";

styles(import.meta.url);

const t = words({
  title: ["What needs doing?", "어떤 일을 도와드릴까요?"],
  promise: ["Check a channel, or turn a spreadsheet into changes. Nothing is written until you approve it.", "채널을 진단하고 스프레드시트를 설정으로 옮깁니다. 승인하기 전에는 아무것도 바뀌지 않습니다."],
  sample: ["Diagnose a sample channel", "샘플 채널 진단하기"],
  diagnose: ["Diagnose a channel", "채널 진단하기"],
  diagnoseText: ["See what is active, what is missing and what is broken.", "사용 중인 설정과 빠지거나 잘못된 곳을 찾습니다."],
  example: ["Import the example workbook", "예제 엑셀 가져오기"],
  exampleText: ["Preview each row as a change, then approve it or not.", "행마다 바뀔 내용을 미리 보고 승인합니다."],
  sheet: ["Import a spreadsheet", "스프레드시트 가져오기"],
  help: ["See the commands", "명령어 보기"],
  helpText: ["They need no model and cost no tokens.", "모델 없이 동작하고 토큰을 쓰지 않습니다."],
  noModel: ["No language model is set, so only commands work.", "언어 모델이 설정되지 않아 명령어만 사용할 수 있습니다."],
  setModel: ["How to set one", "설정 방법"],
  hosted: ["With OpenAI", "OpenAI를 쓸 때"],
  local: ["With any OpenAI-compatible server", "OpenAI 호환 서버를 쓸 때"],
});

/** The built-in pack's sandbox has a channel with many faults, and an empty one. */
const SAMPLE = { pack: "channel", environment: "sandbox", faulty: "1002", empty: "1003" };

export function Greeting() {
  return html`<div class="column greeting">${logo()}<h2>${t("title")}</h2><p>${t("promise")}</p></div>`;
}

/** @param {{session: Session, pick: (next: () => void) => void}} props */
export function Starters({ session, pick }) {
  const [working, setWorking] = useState("");
  const { me } = session.workspace.state;
  const { channel, environment } = session.state.chat;
  const sandbox = me?.pack === SAMPLE.pack && environment === SAMPLE.environment;
  const example = `rules.${language()}.xlsx`;
  const inChannel = (/** @type {() => void} */ next) => (channel ? next() : pick(next));

  /** @param {string} title @param {string} sample */
  async function prepare(title, sample) {
    session.set({ chat: { ...session.state.chat, title } });
    if (!channel) await session.target([{ id: sample, name: sample }], environment);
  }

  async function diagnoseSample() {
    await prepare(t("sample"), SAMPLE.faulty);
    session.send("/diagnose");
  }

  async function importExample() {
    const workbook = await (await request("GET", route`/v1/examples/${example}`)).blob();
    await prepare(t("example"), SAMPLE.empty);
    await session.draft.attach([new File([workbook], example)]);
    const file = session.draft.takeFile(example);
    if (file) session.send("/import rules", [file]);
  }

  function importOwn() {
    if (!session.draft.state.text.trim()) session.draft.set({ text: "/import " });
    document.getElementById("attach")?.click();
  }

  /** @type {Starter[]} */
  const starters = [
    {
      name: "stethoscope",
      tone: "accent",
      text: t("diagnoseText"),
      ...(sandbox && !channel ? { title: t("sample"), start: diagnoseSample } : { title: t("diagnose"), start: () => inChannel(() => session.send("/diagnose")) }),
    },
    {
      name: "file-spreadsheet",
      tone: "good",
      text: t("exampleText"),
      ...(sandbox && me.examples.includes(example) ? { title: t("example"), start: importExample } : { title: t("sheet"), start: () => inChannel(importOwn) }),
    },
    { name: "terminal", tone: "warn", title: t("help"), text: t("helpText"), start: () => session.send("/help") },
  ];

  /** @param {Starter} starter */
  async function run({ name, start }) {
    setWorking(name);
    await Promise.resolve(start()).catch(session.workspace.report);
    setWorking("");
  }

  return html`<div class="column starters">
    ${starters.map((starter) => html`<button class="card starter" disabled=${working !== ""} onClick=${() => run(starter)}>
      <span class="tile" data-tone=${starter.tone}>${working === starter.name ? spinner() : icon(starter.name)}</span>
      <b>${starter.title}</b><span class="muted">${starter.text}</span>
    </button>`)}
    ${!me?.model && html`<details class="no-model">
      <summary>${t("noModel")} <b>${t("setModel")}</b></summary>
      <${Code} wrapped label=${t("hosted")} text="OPENAI_API_KEY=sk-... deskhand serve" />
      <${Code} wrapped label=${t("local")} text="OPENAI_BASE_URL=http://localhost:11434/v1 DESKHAND_MODEL=NAME deskhand serve" />
    </details>`}
  </div>`;
}
