// What surrounds the text: the label buttons, the list of marks and the hint line.

import { _, percent, project } from "../boot.js";
import { byId, h, replace } from "../dom.js";
import { chip, colorOf, labelsOf } from "../scheme.js";

const KINDS = { span: _("Spans"), relation: _("Relations"), class: _("Classes") };
const SOURCES = { model: _("model"), labelled: _("labelled before"), phrase: _("frequent phrase"), imported: _("imported"), inferred: _("inferred") };
const MOST_LISTED = 200;

/** Where a suggestion came from, and how sure it is. */
function origin(mark) {
  if (mark.state === "given") return "";
  const sources = (mark.sources ?? ["model"]).map((name) => SOURCES[name] ?? name).join(" + ");
  return mark.score == null ? sources : `${sources} · ${percent(mark.score, 0)}`;
}

export function words(editor, mark) {
  if (mark.kind === "span") return editor.offsets.slice(mark);
  return [mark.head, mark.tail].map((id) => words(editor, editor.draft.get(id))).join(" → ");
}

function labelButton(editor, label) {
  const mark = label.kind === "class" && editor.draft.of("class").find((each) => each.label === label.name);
  return h("button", {
    class: `chip ${mark?.state ?? ""}`,
    style: { "--color": colorOf(label.kind, label.name) },
    title: label.description || null,
    "aria-pressed": label.kind === "class" && String(Boolean(mark)),
    "data-label": `${label.kind}:${label.name}`,
    onclick: () => editor.apply(label),
  }, label.name, mark?.state === "suggested" && mark.score && h("small", {}, percent(mark.score, 0)), label.key && h("kbd", {}, label.key.toUpperCase()));
}

function showPalette(editor) {
  const held = document.activeElement.dataset.label;
  const kinds = Object.keys(KINDS).filter((kind) => labelsOf(kind).length);
  replace(byId("palette"),
    kinds.map((kind) => [
      kinds.length > 1 && h("span", { class: "group" }, KINDS[kind]),
      labelsOf(kind).map((label) => labelButton(editor, label)),
    ]),
    !kinds.length && h("a", { href: "/labels" }, _("This project has no labels yet. Add some.")));
  if (held) [...byId("palette").children].find((button) => button.dataset.label === held)?.focus();
}

function hint(editor) {
  const mark = editor.focused;
  if (editor.pair) return "";
  if (editor.linking) return _("Click the span where “{label}” ends, or choose it with ↑ ↓ and Space.", editor.linking);
  if (editor.selection) return _("“{words}”: press a label's key.", { words: editor.offsets.slice(editor.selection).slice(0, 80) });
  if (!mark) return labelsOf("span").length ? _("Drag over text to select it. Click a suggestion to accept it.") : "";
  const name = [words(editor, mark).slice(0, 80), mark.label, origin(mark)].filter(Boolean).join(" · ");
  return `${name} — ${mark.state === "suggested" ? _("Space accepts, a label's key retypes, X rejects.") : _("A label's key types it, X removes it.")}`;
}

export function showPanels(editor) {
  showPalette(editor);
  byId("hint").textContent = hint(editor);
  const rows = editor.draft.ordered().slice(0, MOST_LISTED).map((mark) =>
    h("li", { class: mark.id === editor.focus && "focused", onclick: ({ target }) => target.closest("button") || editor.lookAt(mark) },
      h("span", { class: "words", lang: project.language }, words(editor, mark)),
      mark.label ? chip(mark.kind, mark.label) : h("span"),
      h("button", { class: "quiet", tabindex: -1, "aria-label": _("Remove"), onclick: () => editor.remove(mark) }, "×"),
      origin(mark) && h("small", {}, origin(mark))));
  replace(byId("marks"), rows.length ? rows : h("li", { class: "muted" }, _("Nothing marked.")));
}

export function showDescriptions() {
  const described = project.labels.filter((label) => label.description);
  replace(byId("descriptions"), described.map((label) => [h("dt", {}, chip(label.kind, label.name)), h("dd", {}, label.description)]));
  if (!described.length && !project.guidelines) replace(document.querySelector(".guidelines"), h("span", { class: "muted" }, _("None yet. Write them on the Labels page.")));
}

export function showMeta({ _part: part, ...meta }) {
  const entries = Object.entries(meta).slice(0, 30);
  if (part?.of) entries.unshift(["#", _("part {number} of {of}", part)]);
  byId("meta-section").hidden = !entries.length;
  replace(byId("meta"), entries.map(([name, value]) =>
    [h("dt", {}, name), h("dd", {}, (typeof value === "string" ? value : JSON.stringify(value)).slice(0, 200))]));
}
