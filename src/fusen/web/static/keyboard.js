// Reading keys whatever the layout or input method.

const BY_POSITION = { Comma: ",", Period: ".", Slash: "/", Space: " ", NumpadEnter: "Enter" };
const UNSHIFTED = { "<": ",", ">": ".", "?": "/" };

/** The key as a plain Latin keyboard names it. With an IME on, `event.key` is "Process" or kana, so its position decides. */
export function keyOf(event) {
  const position = event.code.match(/^(?:Key|Digit)(\w)$/)?.[1].toLowerCase() ?? BY_POSITION[event.code];
  if (event.code.startsWith("Digit")) return position;
  const key = event.key.normalize("NFKC");
  if (/^[ -~]$/.test(key)) return UNSHIFTED[key] ?? key.toLowerCase();
  return position ?? (key === "Process" || key === "Unidentified" ? event.code : key);
}

/** Call `handle(key, event)` for keys that no field, dialog or focused control wants. It returns false to pass. */
export function onKey(handle) {
  document.addEventListener("keydown", (event) => {
    const key = keyOf(event);
    if (event.target.closest("input, textarea, select") || document.querySelector("dialog[open]")) return;
    if (event.target.closest("button, a, summary") && (key === "Enter" || key === " ")) return;
    if (handle(key, event) !== false) event.preventDefault();
  });
}
