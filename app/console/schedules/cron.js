/**
 * Converts between a cron expression and the choices of the schedule editor.
 *
 * @typedef {"hourly" | "daily" | "weekly" | "monthly" | "custom"} Repeat
 * @typedef {{repeat: Repeat, time: string, weekdays: number[], date: string, custom: string}} Choices
 */

/** An expression that the choices cannot spell is kept as `custom`. @param {string} cron @returns {Choices} */
export function toChoices(cron) {
  /** @type {Choices} */
  const custom = { repeat: "custom", time: "09:00", weekdays: [1], date: "1", custom: cron };
  const [, minute, hour, date, days] = /^(\d\d?) (\d\d?|\*) (\d\d?|L|\*) \* (\*|[0-7](?:[,-][0-7])*)$/.exec(cron) ?? [];
  if (!minute) return custom;
  const everyDay = date === "*" && days === "*";
  const timed = { ...custom, time: `${(hour === "*" ? "9" : hour).padStart(2, "0")}:${minute.padStart(2, "0")}` };
  if (hour === "*") return everyDay ? { ...timed, repeat: "hourly" } : custom;
  if (everyDay) return { ...timed, repeat: "daily" };
  if (days === "*") return { ...timed, repeat: "monthly", date: date.replace(/^0/, "") };
  return date === "*" ? { ...timed, repeat: "weekly", weekdays: [...new Set(days.split(",").flatMap(span))] } : custom;
}

/** Empty while a choice is missing. @param {Choices} choices */
export function toCron({ repeat, time, weekdays, date, custom }) {
  if (repeat === "custom") return custom.trim();
  if (!time || (repeat === "weekly" && !weekdays.length)) return "";
  const [hour, minute] = time.split(":").map(Number);
  if (repeat === "hourly") return `${minute} * * * *`;
  return `${minute} ${hour} ${repeat === "monthly" ? date : "*"} * ${repeat === "weekly" ? weekdays.toSorted().join(",") : "*"}`;
}

/** The weekdays of `1-5` or `3`. Sunday is both 0 and 7. @param {string} term */
function span(term) {
  const [first, last = first] = term.split("-").map(Number);
  return Array.from({ length: last - first + 1 }, (_, step) => (first + step) % 7);
}
