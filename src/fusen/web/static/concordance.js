// The mentions of some words, one to a line, with a tick for those that are to get the label.

import { api } from "./api.js";
import { _, number, percent } from "./boot.js";
import { byId, guarded, h, latestOnly, replace, toast } from "./dom.js";
import { linkTo } from "./excerpt.js";
import { chip, colorOf } from "./scheme.js";

const [search, judging] = [byId("search"), byId("judging")];
const { label } = judging.elements;
let shown = { words: "", mentions: [], after: null };

const flat = (text) => text.replace(/\s+/g, " ");
const boxes = () => [...byId("mentions").querySelectorAll("input")];

function showCount() {
  const ticked = boxes().filter((box) => box.checked).length;
  byId("accept").textContent = _("Accept {accepted}, reject {rejected}", { accepted: number(ticked), rejected: number(boxes().length - ticked) });
  Object.assign(byId("all"), { checked: ticked === boxes().length, indeterminate: ticked > 0 && ticked < boxes().length });
  judging.style.setProperty("--color", colorOf("span", label.value));
}

/** A mention that the model takes for part of something longer, as 東京 in 東京大学, starts without its tick. */
const line = ({ id, before, words, after, model }) =>
  h("li", {},
    h("label", {},
      h("input", { type: "checkbox", checked: !model || model.exact || model.words.length < words.length }),
      h("span", { class: "before" }, h("span", {}, flat(before))), h("mark", {}, words), h("span", { class: "after" }, flat(after))),
    h("span", { class: "opinion" }, model && [!model.exact && `${model.words} `, chip("span", model.label), ` ${percent(model.score, 0)}`]),
    h("a", { href: linkTo(id) }, _("Read")));

/** The label that the model gives most of the mentions. */
function likeliest(mentions) {
  const counts = Map.groupBy(mentions.filter(({ model }) => model?.exact), ({ model }) => model.label);
  return [...counts].sort((a, b) => b[1].length - a[1].length)[0]?.[0];
}

const load = latestOnly(
  async ({ words, label: known, after = 0 }) => {
    let page = { mentions: [], after };
    while (!page.mentions.length && page.after !== null) page = await api("GET", "concordance", { query: { words, after: page.after } });
    return { ...page, words, known };
  },
  (page) => {
    shown = page;
    label.value = page.known ?? likeliest(page.mentions) ?? label.value;
    replace(byId("mentions"), page.mentions.map(line));
    judging.hidden = !page.mentions.length;
    byId("nothing").hidden = !judging.hidden;
    showCount();
  },
);

function find(words, known) {
  search.elements.words.value = words;
  history.replaceState(null, "", `?${new URLSearchParams({ words })}`);
  return load({ words, label: known });
}

const showRecurring = guarded(async () => replace(byId("recurring"), (await api("GET", "concordance/recurring")).map((each) =>
  h("button", { onclick: () => find(each.words, each.label) }, each.words, each.label && chip("span", each.label), h("small", {}, number(each.count))))));

search.addEventListener("submit", guarded(() => find(search.elements.words.value)));
byId("all").addEventListener("input", ({ target }) => boxes().forEach((box) => (box.checked = target.checked)));
judging.addEventListener("input", showCount);
judging.addEventListener("submit", guarded(async () => {
  const ticks = boxes().map((box) => box.checked);
  const having = (tick) => shown.mentions.filter((_mention, at) => ticks[at] === tick).map(({ id, start, end }) => ({ id, start, end }));
  // A second click must not judge the next page unseen.
  byId("accept").disabled = true;
  try {
    await api("POST", "concordance", { body: { label: label.value, accepted: having(true), rejected: having(false) } });
    toast(_("Mentions labelled {label}: {count}", { label: label.value, count: number(having(true).length) }));
    await load({ words: shown.words, label: label.value, after: shown.after });
  } finally {
    byId("accept").disabled = false;
  }
  if (judging.hidden) showRecurring();
}));

showRecurring();
const asked = new URLSearchParams(location.search).get("words");
if (asked) find(asked);
