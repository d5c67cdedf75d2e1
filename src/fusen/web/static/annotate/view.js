// Draws a text and its marks, and reports what the pointer does.
//
// The text is one untouched text node; marks are drawn over it, so they can overlap and never shift an offset.

import { h, replace, svg } from "../dom.js";
import { colorOf, labelNamed } from "../scheme.js";
import { arcPieces, assignLanes } from "./layout.js";

const LANE = 21;
const MANY_MARKS = 300; // with more, only those near the window are drawn
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "600 11px Inter, system-ui, sans-serif";
const widths = new Map();
const nameWidth = (name) => (name ? (widths.get(name) ?? widths.set(name, ruler.measureText(name).width + 12).get(name)) : 0);
const px = (box) => Object.fromEntries(Object.entries(box).map(([name, value]) => [name, `${value}px`]));

export class TextView {
  /** `on` may have select(range, exact), pick(mark or null) and hover(mark). */
  constructor(element, on = {}) {
    this.element = element;
    this.letters = h("div", { class: "letters" });
    this.layer = h("div", { class: "layer", "aria-hidden": "true" });
    this.arcs = svg("svg", { "aria-hidden": "true" });
    this.targets = [];
    element.classList.add("text-view");
    replace(element, this.letters, this.arcs, this.layer);
    this.#listen(on);
    let width;
    new ResizeObserver(() => {
      if (width === (width = element.clientWidth)) return;
      this.measured = new Map();
      this.#redraw();
    }).observe(element);
    addEventListener("scroll", () => this.marks?.length > MANY_MARKS && this.#redraw(), { passive: true });
  }

  #redraw() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.marks && this.draw(this.marks, this.attention));
  }

  setText(offsets) {
    this.measured = new Map();
    this.offsets = offsets;
    this.letters.replaceChildren(document.createTextNode(offsets.text));
  }

  #listen(on) {
    let pressed = false;
    this.element.addEventListener("mousedown", ({ button }) => (pressed = button === 0));
    document.addEventListener("mouseup", (event) => {
      if (!pressed) return;
      pressed = false;
      const range = this.#takeSelection();
      if (range) on.select?.(range, event.altKey);
      else on.pick?.(this.#markAt(event));
    });
    this.element.addEventListener("mousemove", (event) => {
      if (pressed || !(event.movementX || event.movementY)) return;
      const mark = this.#markAt(event);
      this.element.classList.toggle("pointing", Boolean(mark));
      if (mark) on.hover?.(mark);
    });
  }

  /** The browser's selection as code points, cut to the text; it is then cleared, as the view draws its own. */
  #takeSelection() {
    const selection = getSelection();
    const node = this.letters.firstChild;
    if (selection.isCollapsed || !selection.containsNode(node, true)) return null;
    const range = selection.getRangeAt(0);
    const start = this.offsets.toPoint(range.startContainer === node ? range.startOffset : 0);
    const end = this.offsets.toPoint(range.endContainer === node ? range.endOffset : node.length);
    selection.removeAllRanges();
    return start < end ? { start, end } : null;
  }

  #markAt({ clientX, clientY }) {
    const origin = this.element.getBoundingClientRect();
    const [x, y] = [clientX - origin.left, clientY - origin.top];
    const hits = this.targets.filter(({ left, top, width, height }) => x >= left && x <= left + width && y >= top && y <= top + height);
    return hits.sort((a, b) => a.width * a.height - b.width * b.height)[0]?.mark ?? null;
  }

  /** One box for each line that a range touches. They change only with the width. */
  #boxes(range, origin) {
    const key = `${range.start}:${range.end}`;
    return this.measured.get(key) ?? this.measured.set(key, this.#measure(range, origin)).get(key);
  }

  #measure({ start, end }, origin) {
    const range = document.createRange();
    range.setStart(this.letters.firstChild, this.offsets.toUnit(start));
    range.setEnd(this.letters.firstChild, this.offsets.toUnit(end));
    const lines = new Map();
    for (const { left, right, top, height } of range.getClientRects()) {
      const line = Math.floor((top + height / 2 - origin.top) / this.lineHeight);
      const box = lines.get(line) ?? { line, left: Infinity, right: -Infinity, height };
      lines.set(line, { ...box, left: Math.min(box.left, left - origin.left), right: Math.max(box.right, right - origin.left) });
    }
    const boxes = [...lines.values()];
    return boxes.length > 1 && boxes.some((box) => box.right > box.left) ? boxes.filter((box) => box.right > box.left) : boxes;
  }

  #space(above, below) {
    this.lineHeight = 36 + LANE * (above + below);
    // Lines are centred in their height; the margin moves that spare room to where the lanes are.
    this.shift = (LANE * (above - below)) / 2;
    Object.assign(this.letters.style, { lineHeight: `${this.lineHeight}px`, translate: `0 ${this.shift}px` });
  }

  /** `attention` is {focus: a mark's id, selection: a range}. */
  draw(marks, attention = {}) {
    Object.assign(this, { marks, attention });
    if (!this.lineHeight) this.#space(0, 1);
    const origin = this.letters.getBoundingClientRect();
    const spans = marks.filter((mark) => mark.kind === "span").sort((a, b) => a.end - a.start - (b.end - b.start) || a.start - b.start);
    const boxes = new Map(spans.map((span) => [span.id, this.#boxes(span, origin)]));
    const selected = attention.selection ? this.#boxes(attention.selection, origin) : [];
    const rules = spans.flatMap((mark) => boxes.get(mark.id).map((box, index) => {
      const name = index === 0 && mark.label;
      const nameLeft = Math.min(box.left, origin.width + 24 - nameWidth(name));
      return { mark, box, name, nameLeft, line: box.line, left: Math.min(box.left, nameLeft), right: Math.max(box.right, nameLeft + nameWidth(name)) };
    }));
    const arcs = this.#route(marks.filter((mark) => mark.kind === "relation"), boxes, origin.width);
    const pieces = arcs.flatMap((arc) => arc.pieces).sort((a, b) => a.right - a.left - (b.right - b.left));
    this.#space(assignLanes(pieces), Math.max(1, assignLanes(rules)));

    const top = (box) => (box.line + 0.5) * this.lineHeight + this.shift - box.height / 2 - 1;
    const frame = (box) => ({ left: box.left, top: top(box), width: Math.max(3, box.right - box.left), height: box.height + 2 });
    const nodes = selected.map((box) => h("div", { class: "wash selection", style: px(frame(box)) }));
    const look = (mark, base) => [base, mark.state, mark.id === attention.focus && "focused", mark.differs && "differs"].filter(Boolean).join(" ");
    const color = (mark) => ({ "--color": colorOf(mark.kind, mark.label) });
    const addTag = (mark, base, left, y) => {
      nodes.push(h("div", { class: look(mark, base), style: { ...color(mark), ...px({ left, top: y }) } }, mark.label));
      this.targets.push({ mark, left, top: y, width: nameWidth(mark.label), height: 16 });
    };
    this.targets = [];
    const isNear = ({ mark, box }) => marks.length <= MANY_MARKS || mark.id === attention.focus || Math.abs(origin.top + top(box)) < 2 * innerHeight;
    for (const { mark, box, name, nameLeft, lane } of rules.filter(isNear)) {
      const { left, width, height } = frame(box);
      const y = top(box) + height + lane * LANE;
      nodes.push(h("div", { class: look(mark, "wash"), style: { ...color(mark), ...px(frame(box)) } }));
      nodes.push(h("div", { class: look(mark, "rule"), style: { ...color(mark), ...px({ left, width, top: y }) } }));
      this.targets.push({ mark, left, width, top: top(box), height: height + 4 });
      if (name) addTag(mark, "tag", nameLeft, y + 2);
    }
    replace(this.arcs, arcs.map(({ mark, from, to, pieces: stretches }) => {
      const level = (piece) => top({ line: piece.line, height: from.height }) - 14 - piece.lane * LANE;
      const corners = stretches.flatMap((piece) => [`${piece.x1},${level(piece)}`, `${piece.x2},${level(piece)}`]);
      const named = stretches.find((piece) => "nameLeft" in piece);
      addTag(mark, "tag arc-tag", named.nameLeft, level(named) - 8);
      return svg("g", { style: color(mark) },
        svg("path", { class: look(mark, "arc"), d: `M${from.x},${top(from)} L${corners.join(" ")} ${to.x},${top(to) - 4}` }),
        !labelNamed("relation", mark.label)?.symmetric && svg("path", { class: look(mark, "arc tip"), d: `M${to.x},${top(to) - 1} l-3,-5 h6z` }));
    }));
    replace(this.layer, nodes);
  }

  /** The arcs that meet at a span spread along its width, so that their legs stay apart. */
  #route(relations, boxes, width) {
    const ends = relations.flatMap(({ head, tail }) => [head, tail]);
    const used = new Map();
    const anchor = (id) => {
      const [box] = boxes.get(id);
      used.set(id, (used.get(id) ?? 0) + 1);
      return { ...box, x: box.left + ((box.right - box.left) * used.get(id)) / (ends.filter((end) => end === id).length + 1) };
    };
    return relations.filter(({ head, tail }) => boxes.get(head)?.length && boxes.get(tail)?.length).map((mark) => {
      const [from, to] = [anchor(mark.head), anchor(mark.tail)];
      return { mark, from, to, pieces: arcPieces(from, to, width, nameWidth(mark.label)) };
    });
  }

  reveal() {
    const element = this.layer.querySelector(".selection, .focused");
    const { top, bottom } = element?.getBoundingClientRect() ?? {};
    if (top < 100 || bottom > innerHeight - 120) element.scrollIntoView({ block: "center" });
  }
}
