// Editing one document's marks: what is selected or in focus, and what each action does to it.

import { _ } from "../boot.js";
import { toast } from "../dom.js";
import { Draft } from "./draft.js";
import { Offsets } from "./offsets.js";
import { TextView } from "./view.js";

export class Editor {
  constructor(element, onChange) {
    this.onChange = onChange;
    this.view = new TextView(element, {
      select: (range, exact) => this.#attend({ selection: exact ? range : this.offsets.snap(range) }),
      pick: (mark) => (mark ? this.accept(mark) : this.clear()),
      hover: (mark) => this.selection || this.focus === mark.id || this.#attend({ focus: mark.id }),
    });
  }

  open(task) {
    this.offsets = new Offsets(task.text, task.tokens);
    this.draft = new Draft(task);
    this.view.setText(this.offsets);
    this.pair = null;
    this.clear();
  }

  get focused() { return this.draft.get(this.focus); }

  #attend({ focus = null, selection = null }) {
    Object.assign(this, { focus, selection });
    // While one pair is being asked about, nothing else is drawn.
    const inPair = (mark) => (mark.kind === "relation" ? [mark.head, mark.tail] : [mark.id]).every((id) => this.pair.includes(id));
    this.view.draw(this.pair ? this.draft.marks.filter(inPair) : this.draft.marks, { focus, selection });
    this.onChange();
  }

  #reveal(attention) {
    this.#attend(attention);
    this.view.reveal();
  }

  clear() {
    this.linking = null;
    this.#attend({});
  }

  lookAt(mark) { this.#reveal({ focus: mark.id }); }
  undo() { this.draft.undo(); this.clear(); }
  redo() { this.draft.redo(); this.clear(); }

  /** Accept a suggestion; or, while a relation is being drawn, end it at this span. */
  accept(mark = this.focused) {
    if (!mark) return;
    if (this.linking && mark.kind === "span" && mark.label && mark.id !== this.linking.head) {
      mark = this.draft.put({ kind: "relation", ...this.linking, tail: mark.id });
      this.linking = null;
    } else if (mark.state === "suggested") {
      this.draft.put(mark);
    }
    // An untyped span is held like a selection, so that the pointer can leave it on the way to a label.
    this.#attend(mark.state === "hint" ? { selection: { start: mark.start, end: mark.end } } : { focus: mark.id });
  }

  remove(mark = this.focused ?? this.#markOnSelection()) {
    if (!mark) return;
    this.draft.remove(mark);
    this.clear();
  }

  #markOnSelection() {
    return this.draft.of("span").find(({ start, end }) => start === this.selection?.start && end === this.selection?.end);
  }

  apply({ kind, name: label }) {
    const mark = this.focused;
    if (kind === "class") {
      const given = this.draft.of("class").find((each) => each.label === label && each.state === "given");
      if (given) this.draft.remove(given);
      else this.draft.put({ kind, label });
      this.clear();
    } else if (kind === "span" && this.selection) {
      const suggested = this.#markOnSelection();
      this.#attend({ focus: this.draft.put({ ...(suggested?.state !== "given" && suggested), kind, ...this.selection, label }).id });
    } else if (mark?.kind === kind) {
      this.#attend({ focus: this.draft.put({ ...mark, label }).id });
    } else if (kind === "relation" && mark?.label) {
      this.linking = { head: mark.id, label };
      this.onChange();
    } else {
      toast(kind === "span" ? _("Select some text first.") : _("Point at the span where the relation starts first."));
    }
  }

  stepMark(direction) {
    const marks = this.draft.ordered();
    const at = marks.findIndex((mark) => mark.id === this.focus);
    if (marks.length) this.lookAt(marks.at(at < 0 ? Math.min(0, direction) : (at + direction) % marks.length));
  }

  get #range() { return this.selection ?? (this.focused?.kind === "span" ? this.focused : null); }

  stepToken(direction, byCharacter) {
    const range = this.#range ?? { start: this.offsets.length, end: 0 };
    const selection = this.offsets.beside(direction > 0 ? range.end : range.start, direction, byCharacter);
    if (selection) this.#reveal({ selection });
  }

  resize(edge, outwards, byCharacter) {
    if (!this.#range) return this.stepToken(1, byCharacter);
    const { start, end } = this.offsets.resize(this.#range, edge, outwards, byCharacter);
    this.#reveal(this.selection ? { selection: { start, end } } : { focus: this.draft.put({ ...this.focused, start, end }).id });
  }

  /** Shift and an arrow: right lengthens; left shortens, or lengthens leftwards once nothing is left to take. */
  extend(direction, byCharacter) {
    const canShrink = this.#range && this.offsets.resize(this.#range, "end", false, byCharacter).end < this.#range.end;
    if (direction > 0 || canShrink) this.resize("end", direction > 0, byCharacter);
    else this.resize("start", true, byCharacter);
  }
}
