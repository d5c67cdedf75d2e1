import { api } from "./api.js";
import { _, number, percent } from "./boot.js";
import { byId, guarded, h, replace, table } from "./dom.js";
import { followJob } from "./jobs.js";
import { showDetails } from "./source_details.js";

const KINDS = { dictionary: _("Dictionary"), phrases: _("Phrases"), model: _("Pretrained model"), llm: _("Language model server"), rules: _("Rule"), imported: _("imported") };
const form = byId("add");
let timer;

async function remove({ name }) {
  if (!confirm(_("Remove {name} and its votes?", { name }))) return;
  await api("DELETE", "sources", { query: { name } });
  byId("details").hidden = true;
  await load();
}

function row(source) {
  const link = (view, text) => h("button", { class: "link", onclick: guarded(() => showDetails(source, view, load)) }, text);
  const { scores, terms, pending } = source;
  const state = [KINDS[source.kind] ?? source.kind, terms != null && _("{terms} terms", { terms }), pending > 0 && _("{pending} documents to see", { pending })];
  return [
    [link(null, h("strong", {}, source.name)), h("small", {}, state.filter(Boolean).join(" · ")), source.error && h("small", { class: "bad" }, source.error)],
    percent(source.coverage),
    number(source.spans),
    scores ? link("wrong", percent(scores.precision)) : "–",
    scores ? link("missed", percent(scores.recall)) : "–",
    source.failures ? link("failed", number(source.failures)) : "0",
    number(source.dropped),
    h("button", { class: "quiet", onclick: guarded(() => remove(source)) }, _("Remove")),
  ];
}

async function load() {
  const { sources, pipelines } = await api("GET", "sources");
  const shown = sources.filter((source) => source.votes_on.includes("span") || !["rules", "imported"].includes(source.kind));
  const header = [_("Source"), _("Coverage"), _("Spans"), _("Precision"), _("Recall"), _("Failed"), _("Dropped"), ""];
  replace(byId("sources"), shown.length ? table(header, shown.map(row)) : h("p", { class: "empty muted" }, _("Sources pre-label your text, so that you only correct. Add one below.")));
  replace(byId("pipelines"), pipelines.map((name) => h("option", {}, name)));
  // Dictionaries and phrases are applied without being asked, so the table follows them.
  clearTimeout(timer);
  if (shown.some((source) => source.pending && source.terms != null && !source.error)) timer = setTimeout(guarded(load), 1500);
}

function showFields() {
  for (const field of form.querySelectorAll("[data-for]")) field.hidden = !field.dataset.for.includes(form.elements.choice.value);
}

async function add({ choice, name, file, label, grow, pipeline, url, model }) {
  const kind = choice === "examples" ? "dictionary" : choice;
  const growth = kind === "phrases" && grow ? grow : null;
  if (file.name && ["dictionary", "phrases"].includes(choice)) {
    return api("POST", "sources/terms/file", { query: { kind, name: file.name, source: name, label, grow: growth }, body: file });
  }
  const what = { examples: "examples", model: pipeline, llm: url }[choice] ?? "";
  await api("POST", "sources", { body: { kind, what, name: name || null, grow: growth, model: (kind === "llm" && model) || null } });
}

form.addEventListener("submit", guarded(async ({ submitter }) => {
  submitter.disabled = true;
  await add(Object.fromEntries(new FormData(form))).finally(() => (submitter.disabled = false));
  form.reset();
  showFields();
  await load();
}));
form.elements.choice.addEventListener("change", showFields);
showFields();
followJob("apply", byId("apply"), ({ waiting }) => {
  byId("activity").textContent = waiting ? _("Applying…") : "";
  return load();
});
