// What a file holds, and the questions that it leaves open.

import { _, number, project } from "../boot.js";
import { h } from "../dom.js";
import { excerpt } from "../excerpt.js";
import { metaLine } from "../metadata.js";
import { classesOf, colorOf, labelNamed, paletteColor } from "../scheme.js";
import { lossList } from "./losses.js";

const QUESTIONS = {
  text_column: _("Which column holds the text?"),
  sheet: _("Which sheet holds the documents?"),
  offsets: _("This file does not say how its offsets count. Which reading is right?"),
  label_kind: _("What are these labels for?"),
};

/** `field` is the option's own control, whose entries name the choices. */
export function question({ option, choices, message }, field, answer) {
  const title = (value) => [...(field?.options ?? [])].find((each) => each.value === value)?.textContent ?? value;
  return h("fieldset", { class: "question" },
    h("legend", {}, QUESTIONS[option] ?? message),
    field && choices.map(({ value, sample }) =>
      h("button", { type: "button", onclick: () => answer(option, value) },
        h("strong", {}, title(value)), h("span", { lang: project.language }, sample))));
}

/** A label that the project lacks gets the colour that it will have once it is added. */
function colors(labels) {
  const added = labels.filter(({ kind, name }) => !labelNamed(kind, name));
  return (kind, name) => {
    const at = added.findIndex((label) => label.kind === kind && label.name === name);
    return at < 0 ? colorOf(kind, name) : paletteColor(project.labels.length + at);
  };
}

export function contents({ complete, documents, parts, labels, voters, records, losses }) {
  const color = colors(labels);
  const chip = (kind, name, ...more) => h("span", { class: "chip", style: { "--color": color(kind, name) } }, name, more);
  const record = (each) => {
    const text = each.length > [...each.text].length ? `${each.text}…` : each.text;
    return h("li", {},
      h("span", { class: "with-meta" },
        excerpt(text, each.spans?.map((span) => ({ ...span, color: color("span", span.label) }))), metaLine(each.meta)),
      [...new Set(each.relations?.map((relation) => relation.label))].map((name) => chip("relation", name)),
      classesOf(each).map((name) => chip("class", name)));
  };
  const fact = (title, value) => [h("dt", {}, title), h("dd", { class: "row" }, value)];
  return [
    h("dl", { class: "facts" },
      fact(_("Documents"), complete ? number(documents) : _("more than {documents}; the counts here are for those", { documents })),
      parts > documents && fact(_("Parts"), number(parts)),
      labels.length > 0 && fact(_("Labels"), labels.map(({ kind, name, count }) => chip(kind, name, count > 0 && h("small", {}, number(count))))),
      voters.length > 0 && fact(_("Voters"), voters.slice(0, 20).map(({ name, count }) => `${name} (${number(count)})`).join(", ") + (voters.length > 20 ? ", …" : ""))),
    records.length > 0 && h("ul", { class: "first-records" }, records.map(record)),
    lossList(_("Would not be carried over:"), losses),
  ];
}
