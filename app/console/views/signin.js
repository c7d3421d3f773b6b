/** What a person sees with no session. */

import { useReading } from "../lib/reading.js";
import { html, icon, logo, styles } from "../lib/ui.js";
import { words } from "../lib/words.js";
import { Code, Notice } from "./parts.js";

styles(import.meta.url);

const t = words({
  title: ["Sign in to Deskhand", "Deskhand에 로그인"],
  expired: ["That link has expired, or was already used.", "만료되었거나 이미 사용한 링크입니다."],
  how: ["Run this where the server runs, and open the link that it prints. Each link works once.", "서버가 실행 중인 곳에서 아래 명령을 실행하고, 출력된 링크를 여세요. 링크는 한 번만 쓸 수 있습니다."],
  sso: ["Continue with single sign-on", "회사 계정으로 계속하기"],
  terminal: ["Terminal", "터미널"],
});

export function SignIn() {
  const { data } = useReading("/v1/auth");
  const expired = new URLSearchParams(location.search).get("signin") === "expired";
  return html`<main class="centred">
    <div class="card signin">
      ${logo()}
      <h1>${t("title")}</h1>
      ${expired && html`<${Notice} tone="warn" name="clock">${t("expired")}<//>`}
      ${data?.oidc && html`<a class="button primary" href="/auth/login">${icon("key-round")}${t("sso")}</a>`}
      <p class="muted">${t("how")}</p>
      <${Code} label=${t("terminal")} text="deskhand link" />
    </div>
  </main>`;
}
