// A document's metadata as one quiet line.

import { _ } from "./boot.js";
import { h } from "./dom.js";

const SHOWN = 8;
const LONGEST = 80;

function entry([key, value]) {
  const written = typeof value === "string" ? value : JSON.stringify(value);
  return h("span", {}, h("i", {}, key), " ", written.slice(0, LONGEST));
}

export function metaLine({ _part: part, fusen_sources, ...meta } = {}) {
  const entries = Object.entries(meta).slice(0, SHOWN).map(entry);
  if (part?.of) entries.unshift(h("span", {}, _("part {number} of {of}", part)));
  return entries.length > 0 && h("small", { class: "meta-line" }, entries);
}
