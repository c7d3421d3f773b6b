/** Who is signed in, with the theme, the language and the way out. */

import { html, icon, styles } from "../lib/ui.js";
import { language, words } from "../lib/words.js";
import { Popover } from "./overlays.js";
import { Tabs } from "./parts.js";

styles(import.meta.url);

const t = words({
  settings: ["Settings", "설정"],
  theme: ["Theme", "테마"],
  system: ["System", "시스템"],
  light: ["Light", "밝게"],
  dark: ["Dark", "어둡게"],
  language: ["Language", "언어"],
  signOut: ["Sign out", "로그아웃"],
  commandsOnly: ["Commands only", "명령어 전용"],
  viewer: ["Read-only", "읽기 전용"],
});

/** @param {{workspace: import("../state/workspace.js").Workspace}} props */
export function Settings({ workspace }) {
  const { me } = workspace.state;
  if (!me) return null;
  const themes = [["system", [icon("monitor"), t("system")]], ["light", [icon("sun"), t("light")]], ["dark", [icon("moon"), t("dark")]]];
  const face = html`<span class="avatar" aria-hidden="true">${[...me.user][0]}</span>
    <span class="grow"><b class="clip">${me.user}</b><small class="clip">${me.role === "viewer" && `${t("viewer")} · `}${me.model ?? t("commandsOnly")}</small></span>
    <span class="unseen">${t("settings")}</span>${icon("settings-2")}`;
  return html`<${Popover} class="option account" face=${face}>
    ${() => html`<div class="settings">
        <span class="eyebrow">${t("theme")}</span>
        <${Tabs} label=${t("theme")} options=${themes} value=${document.documentElement.dataset.theme} choose=${workspace.setTheme.bind(workspace)} />
        <span class="eyebrow">${t("language")}</span>
        <${Tabs} label=${t("language")} options=${[["en", "English"], ["ko", "한국어"]]} value=${language()} choose=${workspace.setLanguage.bind(workspace)} />
      </div>
      <hr />
      <button class="option" onClick=${() => workspace.signOut().catch(workspace.report)}>${icon("log-out")}${t("signOut")}</button>`}
  <//>`;
}
