// A reason, read back as it is typed.

import { api } from "./api.js";
import { _, percent } from "./boot.js";
import { byId, debounced, guarded, h, latestOnly, replace, toast } from "./dom.js";
import { exampleList } from "./excerpt.js";

const FILTERS = {
  example: _("it does not hold for this example"),
  everything: _("it labels nearly everything"),
  duplicate: _("another rule votes the same way"),
  unlikely: _("a likelier reading was dropped"),
  error: _("it cannot run"),
};
const SAMPLES = {
  relation: _("For example: “works for” is between X and Y"),
  class: _("For example: the text contains “refund”"),
  span: _("For example: X is right after “Dr.”"),
};

function figures({ documents, accuracy, skipped }) {
  return [
    _("labels {documents} documents", { documents }),
    accuracy != null && _("{accuracy} right where known", { accuracy: percent(accuracy, 0) }),
    skipped.length && _("not used: {words}", { words: skipped.join(" ") }),
  ].filter(Boolean).join(" · ");
}

export class Explainer {
  /** `done` is called once a rule is kept, or on Escape. */
  constructor(done) {
    this.form = byId("reason");
    const read = latestOnly(() => this.#ask().catch((error) => ({ error })), (reply) => this.#show(reply, 0));
    const readSoon = debounced(read, 200);
    this.form.addEventListener("input", ({ target }) => {
      if (target.type === "radio") return;
      this.#ready(false);
      readSoon();
    });
    this.form.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && done());
    this.form.addEventListener("submit", guarded(async () => {
      const reply = await this.#ask(this.chosen);
      if (!reply.rules.length) return this.#show(reply, 0);
      toast(_("Kept as a rule."));
      this.open(this.subjects, this.form.elements.subject.value);
      done();
    }));
  }

  /** Subjects are {title, kind, label, against, example, about}. */
  open(subjects, chosen = 0) {
    const { subject, text } = this.form.elements;
    this.subjects = subjects;
    replace(subject, subjects.map(({ title }, index) => h("option", { value: index }, title)));
    subject.value = chosen;
    text.value = "";
    this.#show(null);
    text.focus();
  }

  get #subject() { return this.subjects[this.form.elements.subject.value]; }
  #ready(can) { this.form.querySelector(".primary").disabled = !can; }

  async #ask(keep) {
    const { label, against, example, about } = this.#subject;
    const text = this.form.elements.text.value.trim();
    return text ? api("POST", "explain", { body: { text, label, against, example, about, keep } }) : null;
  }

  #show(reply, chosen) {
    const readings = reply?.rules ? [...reply.rules, ...reply.others] : [];
    this.chosen = chosen;
    this.#ready(readings.length);
    this.form.elements.text.placeholder = SAMPLES[this.#subject?.kind] ?? "";
    if (!reply?.rules) return replace(byId("readings"), reply && h("p", { class: "bad" }, reply.error.message));
    replace(byId("readings"),
      readings.map((reading, index) => h("label", { class: "check" },
        h("input", { type: "radio", name: "reading", checked: index === chosen, onchange: () => this.#show(reply, index) }),
        h("span", {}, h("span", { class: index === chosen && "reading" }, reading.reads), " ", h("span", { class: "muted" }, figures(reading))))),
      reply.dropped.slice(0, readings.length ? 2 : 4).map(({ reads, filter, detail }) =>
        h("p", { class: "muted" }, _("Dropped “{reads}”: {why}", { reads, why: FILTERS[filter] }), detail && ` (${detail})`)),
      !readings.length && !reply.dropped.length && [
        h("p", {}, _("That does not read as a rule yet. Words understood: {words}", { words: reply.understood.join(", ") || "–" })),
        reply.unplaced.length > 0 && h("p", { class: "muted" }, _("Could not place: {words}", { words: reply.unplaced.join(", ") })),
        reply.hint && h("p", { class: "muted" }, _("This would work: {hint}", reply)),
      ],
      readings.length > 0 && exampleList(readings[chosen].examples));
  }
}
