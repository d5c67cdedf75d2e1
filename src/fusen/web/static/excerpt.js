// A text with its spans marked in line, for lists.

import { project } from "./boot.js";
import { h } from "./dom.js";
import { colorOf } from "./scheme.js";

/** Of overlapping spans the first is shown. A span may bring its own `color` and `class`. */
export function excerpt(text, spans = []) {
  const characters = Array.from(text);
  const parts = [];
  let at = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (span.start < at || span.start >= characters.length) continue;
    const style = { "--color": span.color ?? colorOf("span", span.label) };
    const words = characters.slice(span.start, span.end).join("");
    parts.push(characters.slice(at, span.start).join(""));
    parts.push(h("mark", { class: `inline-mark ${span.class ?? ""}`, style }, words, span.label && h("small", {}, span.label)));
    at = span.end;
  }
  return h("span", { class: "excerpt", lang: project.language }, parts, characters.slice(at).join(""));
}

export const linkTo = (id) => `/?${new URLSearchParams({ id })}`;
