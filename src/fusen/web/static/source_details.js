// One source up close: its terms, proposed terms, label map and mistakes.

import { api } from "./api.js";
import { _, project } from "./boot.js";
import { byId, debounced, guarded, h, latestOnly, menu, replace, table, tabs, toast } from "./dom.js";
import { exampleList, linkTo } from "./excerpt.js";
import { onKey } from "./keyboard.js";
import { chip, labelsOf } from "./scheme.js";

const spanLabels = () => Object.fromEntries(labelsOf("span").map(({ name }) => [name, name]));
const nothing = () => h("p", { class: "muted" }, _("Nothing to show."));
let decide = null;

function termsView(name, changed) {
  const list = h("div", { class: "terms" });
  const field = h("input", { class: "grow", required: true, placeholder: _("Search or add a term"), "aria-label": _("Search or add a term") });
  const labels = menu(spanLabels(), null, { "aria-label": _("Label") });
  const set = async (term, label) => {
    await api("PUT", "sources/terms", { query: { name }, body: { term, label } });
    await Promise.all([load(), changed()]);
  };
  const row = ({ term, label }) => [
    term,
    menu({ ...(!label && { "": "?" }), ...spanLabels() }, label, { "aria-label": _("Label"), onchange: guarded(({ target }) => set(term, target.value)) }),
    h("button", { class: "quiet", onclick: guarded(() => set(term, null)) }, _("Remove")),
  ];
  const load = latestOnly(() => api("GET", "sources/terms", { query: { name, q: field.value } }),
    (terms) => replace(list, terms.length ? table([_("Term"), _("Label"), ""], terms.map(row)) : nothing()));
  field.addEventListener("input", debounced(load));
  load();
  return [h("form", { class: "row", onsubmit: guarded(() => set(field.value, labels.value)) }, field, labels, h("button", {}, _("Add"))), list];
}

async function proposalsView(name, changed) {
  const card = h("div", { class: "proposal stack", "aria-live": "polite" });
  let waiting = [];
  const next = async () => {
    if (!waiting.length) waiting = await api("GET", "sources/proposals", { query: { name } });
    const proposal = waiting.shift();
    if (!proposal) return replace(card, h("p", { class: "muted" }, _("No proposals. They need a few terms that occur in the text.")));
    const answer = guarded(async (label) => {
      decide = null;
      await api("PUT", "sources/terms", { query: { name }, body: { term: proposal.term, label } });
      changed();
      await next();
    });
    decide = (key) => ({ y: () => answer(proposal.label), n: () => answer(null) })[key]
      ?? labelsOf("span").filter((label) => label.key === key).map((label) => () => answer(label.name))[0];
    replace(card,
      h("p", { class: "row" }, h("strong", { lang: project.language }, proposal.term), chip("span", proposal.label), h("span", { class: "muted" }, _("like “{like}” · {count} uses", proposal))),
      h("p", { class: "muted", lang: project.language }, `…${proposal.context}…`),
      h("p", { class: "row" },
        h("button", { class: "primary", onclick: () => answer(proposal.label) }, _("Accept"), h("kbd", {}, "Y")),
        h("button", { onclick: () => answer(null) }, _("Reject"), h("kbd", {}, "N")),
        h("span", { class: "muted" }, _("A label's key accepts it with that label."))));
  };
  await next();
  return card;
}

function mapView({ name, label_map: map }, changed) {
  const choices = { ...spanLabels(), "?": _("leave the type open"), "-": _("drop") };
  const set = (theirs) => guarded(async ({ target }) => {
    map[theirs] = target.value;
    await api("PUT", "sources/map", { query: { name }, body: map });
    toast(_("Saved. Apply the source again to use it."));
    await changed();
  });
  const rows = Object.entries(map).map(([theirs, ours]) => [theirs === "*" ? _("any other") : theirs, menu(choices, ours, { "aria-label": theirs, onchange: set(theirs) })]);
  return h("div", { class: "terms" }, table([_("Their label"), _("Becomes")], rows));
}

async function mistakesView(name, view) {
  const found = (await api("GET", "sources/errors", { query: { name } }))[view];
  if (!found.length) return nothing();
  return view === "failed" ? table([_("Document"), _("Error")], found.map(({ id, message }) => [h("a", { href: linkTo(id) }, id), message])) : exampleList(found);
}

export async function showDetails(source, wanted, changed) {
  const titles = {
    ...(source.terms != null && { terms: _("Terms"), proposals: _("Proposed terms") }),
    ...(Object.keys(source.label_map).length && { map: _("Label map") }),
    wrong: _("Wrong spans"), missed: _("Missed spans"), failed: _("Failures"),
  };
  const view = wanted ?? Object.keys(titles)[0];
  const body = h("div", { class: "stack" }, h("progress"));
  decide = null;
  replace(byId("details"), h("div", { class: "row" }, h("h2", {}, source.name), tabs(titles, view, (other) => showDetails(source, other, changed))), body);
  byId("details").hidden = false;
  byId("details").focus();
  const views = { terms: () => termsView(source.name, changed), proposals: () => proposalsView(source.name, changed), map: () => mapView(source, changed) };
  replace(body, await (views[view]?.() ?? mistakesView(source.name, view)));
}

onKey((key, event) => {
  const action = !event.ctrlKey && !event.metaKey && decide?.(key);
  return action ? action() : false;
});
