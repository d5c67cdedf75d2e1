// The fast view for relations: one candidate pair at a time, answered with yes or no.

import { _ } from "../boot.js";
import { byId, h, replace } from "../dom.js";
import { chip } from "../scheme.js";

export class PairView {
  /** `finished` is called after a document's last pair. */
  constructor(editor, finished) {
    Object.assign(this, { editor, finished, questions: [], at: 0, on: localStorage.getItem("fusen:pairs") === "on" });
  }

  open(task) {
    // An outcome is a label after ">" or "<", which says whether it runs from the pair's first span or to it.
    this.questions = task.pairs.flatMap(({ spans, outcomes }) =>
      outcomes.map((outcome) => ({ places: outcome[0] === ">" ? spans : spans.toReversed(), label: outcome.slice(1) })));
    this.#ask(0);
  }

  toggle() {
    this.on = !this.on;
    localStorage.setItem("fusen:pairs", this.on ? "on" : "off");
    this.#ask(0);
  }

  /** The question's two spans as they now stand, or null if one has been removed. */
  #ends({ places }) {
    const ends = places.map(({ start, end }) => this.editor.draft.of("span").find((span) => span.start === start && span.end === end && span.label));
    return ends.every(Boolean) ? ends : null;
  }

  #between(ends) {
    return this.editor.draft.of("relation").filter(({ head, tail }) => [head, tail].every((id) => ends.some((end) => end.id === id)));
  }

  /** The questions whose spans have no relation, the one being asked first. */
  unrelated() {
    const ordered = [...this.questions.slice(this.at), ...this.questions.slice(0, this.at)];
    return ordered.map((each) => ({ ...each, ends: this.#ends(each) })).filter(({ ends }) => ends && !this.#between(ends).length).slice(0, 20);
  }

  #ask(from, skipping = () => false) {
    const at = this.questions.findIndex((question, index) => index >= from && this.#ends(question) && !skipping(question));
    const question = this.on && this.questions[at];
    const ends = question && this.#ends(question);
    this.at = Math.max(0, at);
    document.querySelector("[data-command=pairs]")?.setAttribute("aria-pressed", this.on);
    byId("pair").hidden = !ends;
    if (ends || this.editor.pair) {
      this.editor.pair = ends ? ends.map((end) => end.id) : null;
      this.editor.clear();
    }
    if (!ends) return false;
    const [head, tail] = ends.map((end) => h("strong", {}, this.editor.offsets.slice(end)));
    replace(byId("pair"),
      h("p", {}, head, " — ", chip("relation", question.label), " → ", tail, " ", h("span", { class: "muted" }, `${at + 1} / ${this.questions.length}`)),
      h("button", { class: "primary", onclick: () => this.answer(true) }, _("Yes"), h("kbd", {}, "Y")),
      h("button", { onclick: () => this.answer(false) }, _("No"), h("kbd", {}, "N")));
    return true;
  }

  answer(yes) {
    const question = this.questions[this.at];
    const ends = this.#ends(question);
    if (ends) {
      const [head, tail] = ends.map((end) => end.id);
      const reversible = this.questions.some(({ places, label }) => label === question.label && places[0] === question.places[1]);
      const same = (mark) => mark.label === question.label && (mark.head === head || !reversible);
      this.editor.draft.remove(...this.#between(ends).filter((mark) => same(mark) || (yes && mark.state !== "given")));
      if (yes) this.editor.draft.put({ kind: "relation", head, tail, label: question.label });
    }
    // A yes settles the pair, so its other possible relations are not asked.
    if (!this.#ask(this.at + 1, ({ places }) => yes && places.includes(question.places[0]))) this.finished();
  }

  shortcut(key) {
    return this.editor.pair && { y: () => this.answer(true), n: () => this.answer(false) }[key];
  }
}
