// The project's labels, and how they look.

import { project } from "./boot.js";
import { h } from "./dom.js";

const PALETTE = ["#2f7de1", "#e0731d", "#1f9d63", "#a35bd8", "#dc4a6b", "#0f9fb0", "#b08a00", "#6366f1", "#6d9a1f", "#c2559e", "#a0653a", "#5f7f99"];
const UNTYPED = "#8d8a80";

export const labelsOf = (kind) => project.labels.filter((label) => label.kind === kind);
export const labelNamed = (kind, name) => project.labels.find((label) => label.kind === kind && label.name === name);
export const paletteColor = (index) => PALETTE[index % PALETTE.length];

export function colorOf(kind, name) {
  const label = labelNamed(kind, name);
  return label ? (label.color ?? paletteColor(project.labels.indexOf(label))) : UNTYPED;
}

export const chip = (kind, name) => h("span", { class: "chip", style: { "--color": colorOf(kind, name) } }, name);

/** A record's `label` is one name or a list of them. */
export const classesOf = (record) => [record.label ?? []].flat();
