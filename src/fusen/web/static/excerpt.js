// A text with its spans marked in line, for lists.

import { project, user } from "./boot.js";
import { h } from "./dom.js";
import { colorOf, labelNamed } from "./scheme.js";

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

const ROLE_COLORS = { X: "#2f7de1", Y: "#e0731d", null: "#d9a300" };

/** Excerpts from the API, each leading to its document. A rule's arguments are X and Y; its evidence has no label. */
export function exampleList(examples) {
  const colored = (span) => ({ ...span, color: labelNamed("span", span.label) ? undefined : ROLE_COLORS[span.label] });
  const link = (id) => user.role !== "annotator" && linkTo(id);
  return h("ul", { class: "examples" }, examples.map(({ id, text, spans }) => h("li", {}, h("a", { href: link(id) }, excerpt(text, spans.map(colored))))));
}
