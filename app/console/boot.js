// Applies the saved theme and language before the first paint, which a module is too late for.
document.documentElement.lang = navigator.language.startsWith("ko") ? "ko" : "en";
try {
  document.documentElement.dataset.theme = JSON.parse(localStorage.getItem("deskhand.theme") ?? '"system"');
  document.documentElement.lang = JSON.parse(localStorage.getItem("deskhand.language") ?? "null") ?? document.documentElement.lang;
} catch {
  // The browser forbids storage: the defaults stand.
}
