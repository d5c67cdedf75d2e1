// What the server puts into every page: the project and the translations.

const boot = JSON.parse(document.getElementById("boot").textContent);

export const { project, user } = boot;

/** Translate a message and fill in its {placeholders}. */
export function _(message, values = {}) {
  return (boot.messages[message] ?? message).replace(/\{(\w+)\}/g, (whole, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name],
  );
}

export const number = (value) => value.toLocaleString(document.documentElement.lang);
export const percent = (ratio, digits = 1) => (ratio == null ? "–" : `${(100 * ratio).toFixed(digits)}%`);
