/** What a command that is being typed may become. */

/**
 * `whole` marks one that is typed in full and needs nothing after it, so that Enter sends it.
 * @param {string} typed
 * @param {Pick<import("../types.js").Me, "commands" | "resources">} offer
 * @returns {{text: string, usage: string, description: Record<string, string>, whole: boolean}[]}
 */
export function completions(typed, { commands, resources }) {
  const [, name, argument] = /^\/(\S*)(?: (\S*))?$/.exec(typed) ?? [];
  if (name === undefined) return [];
  const completion = (/** @type {string} */ text, /** @type {string} */ usage, /** @type {Record<string, string>} */ description) =>
    ({ text, usage, description, whole: text.toLowerCase() === typed.toLowerCase() && /^(\[|$)/.test(usage) });

  let found = commands.map((each) => completion(`/${each.name}`, each.usage, each.description));
  if (argument !== undefined) {
    const command = commands.find((each) => each.name === name.toLowerCase());
    const [first, ...rest] = command?.usage.split(" ") ?? [];
    // An optional resource is offered only once begun: Enter must not choose one unasked.
    if (!command || !(first === "RESOURCE" || (first === "[RESOURCE]" && argument))) return [];
    found = resources.map((each) => completion(`/${command.name} ${each}`, rest.join(" "), command.description));
  }
  const exact = (/** @type {{text: string}} */ each) => Number(each.text.length === typed.length);
  return found.filter((each) => each.text.toLowerCase().startsWith(typed.toLowerCase())).sort((one, other) => exact(other) - exact(one));
}
