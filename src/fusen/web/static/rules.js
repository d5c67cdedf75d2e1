import { api } from "./api.js";
import { _, number, percent, project } from "./boot.js";
import { byId, debounced, guarded, h, latestOnly, replace, table, tabs, toast } from "./dom.js";
import { exampleList } from "./excerpt.js";
import { Explainer } from "./explain.js";

const SAMPLES = { relation: 'term("works for", search=between) and distance < 8', class: 'term("refund") or regex("[0-9]+%")', span: 'regex("ORD-[0-9]{6}")' };
const TITLES = { relation: _("Relations"), class: _("Classes"), span: _("Spans") };
const labels = Object.keys(TITLES).flatMap((kind) => project.labels.filter((label) => label.kind === kind));
const form = byId("typed");
const { side, label: labelMenu, rule: field } = form.elements;
let editing = null;

function typed() {
  const { name: label, kind } = labels[labelMenu.value];
  return { rule: field.value, label, kind, against: side.value === "against", reverse: side.value === "reverse" };
}

function bucketTabs(report, chosen, choose) {
  const names = { tp: _("Right"), fp: _("Wrong"), fn: _("Missed"), tn: _("Rightly silent") };
  const known = Object.entries(names).filter(([bucket]) => report.gold?.[bucket] != null).map(([bucket, name]) => [bucket, `${name} ${number(report.gold[bucket])}`]);
  return tabs({ matches: `${_("Matches")} ${number(report.votes)}`, ...Object.fromEntries(known) }, chosen, choose);
}

function figures({ coverage, overlap, conflict, gold }) {
  const parts = [[_("Coverage"), coverage], [_("Overlap"), overlap], [_("Conflict"), conflict], [_("Precision"), gold?.precision], [_("Recall"), gold?.recall], ["F1", gold?.f1]];
  return h("p", { class: "muted" }, parts.filter(([, value]) => value != null).map(([name, value]) => `${name} ${percent(value)}`).join(" · "));
}

const preview = latestOnly(
  async (bucket = "matches") => field.value.trim() &&
    api("POST", "rules/preview", { query: { bucket }, body: typed() }).then((report) => ({ report, bucket }), (error) => ({ error })),
  ({ report, bucket, error }) => {
    form.querySelector(".primary").disabled = !report;
    replace(byId("preview"), error && h("p", { class: "bad" }, error.message),
      report && [h("p", { class: "reading" }, report.reads), figures(report), bucketTabs(report, bucket, preview), exampleList(report.examples)]);
  },
);

/** The matches of a voter whose rule is not ours to edit. */
async function browse(kind, report, bucket = "matches") {
  const examples = await api("GET", "rules/examples", { query: { name: report.name, kind, bucket } });
  replace(byId("preview"), h("p", { class: "reading" }, report.name), figures(report), bucketTabs(report, bucket, (other) => browse(kind, report, other)), exampleList(examples));
  scrollTo(0, 0);
}

const suggest = latestOnly(
  () => (typed().kind === "span" ? [] : api("GET", "rules/terms", { query: { label: typed().label, against: typed().against } })),
  (terms) => {
    const use = (term) => () => {
      field.value = `term(${JSON.stringify(term)}${typed().kind === "relation" ? ", search=between" : ""})`;
      preview();
    };
    field.placeholder = SAMPLES[typed().kind];
    side.options[2].hidden = typed().kind !== "relation";
    replace(byId("suggested"), terms.length > 0 && h("span", { class: "muted" }, _("Try:")), terms.slice(0, 12).map(({ term, probability, matches }) =>
      h("button", { type: "button", onclick: use(term) }, term, h("small", {}, `${percent(probability, 0)} · ${number(matches)}`))));
  },
);

function choose(way) {
  for (const button of byId("ways").children) button.ariaPressed = String(button.dataset.way === way);
  byId("typed").hidden = byId("preview").hidden = way !== "typed";
  byId("said").hidden = way !== "said";
  if (way === "said") {
    explainer.open(labels.flatMap(({ name: label, kind }) =>
      [{ title: label, label, kind }, { title: _("not {label}", { label }), label, kind, against: true }]));
  }
}

function edit(rule, bucket) {
  editing = rule.name;
  choose("typed");
  labelMenu.value = labels.findIndex(({ name, kind }) => name === rule.label && kind === rule.kind);
  side.value = rule.against ? "against" : rule.reverse ? "reverse" : "for";
  field.value = rule.rule;
  field.focus();
  form.querySelector(".primary").textContent = _("Replace");
  preview(bucket);
}

async function remove({ name }) {
  await api("DELETE", "rules", { query: { name } });
  await load();
}

function row(kind, report, rule) {
  const open = (bucket, text) => h("button", { class: "link", onclick: guarded(() => (rule ? edit(rule, bucket) : browse(kind, report, bucket))) }, text);
  const { gold } = report;
  return [
    [open("matches", rule?.reads ?? report.name), h("small", {}, rule?.explanation ?? rule?.rule), report.failures > 0 && h("small", { class: "bad" }, `${report.failures} × ${report.first_error ?? _("Failed")}`)],
    report.polarity?.join(", ") || rule?.label,
    ...[report.coverage, report.overlap, report.conflict].map((ratio) => percent(ratio)),
    gold ? open("fp", percent(gold.precision)) : "–",
    gold ? open("fn", percent(gold.recall)) : "–",
    percent(gold?.f1),
    rule && h("button", { class: "quiet", onclick: guarded(() => remove(rule)) }, _("Remove")),
  ];
}

async function load() {
  const { declarative, rules, sources, lists } = await api("GET", "rules");
  const ruleOf = ({ name }) => declarative.find((rule) => rule.name === name);
  const spanRules = sources.filter((source) => ruleOf(source)?.kind === "span").map((source) => ({ ...source, gold: source.scores }));
  const header = [_("Rule"), _("Vote"), _("Coverage"), _("Overlap"), _("Conflict"), _("Precision"), _("Recall"), "F1", ""];
  replace(byId("tables"), Object.entries({ ...rules, span: { rules: spanRules } }).filter(([, analysis]) => analysis.rules.length).map(([kind, analysis]) =>
    h("section", { class: "card stack" },
      h("div", { class: "row" }, h("h2", { class: "grow" }, TITLES[kind]),
        analysis.candidates > 0 && h("span", { class: "muted" }, _("The rules cover {coverage} of {candidates} candidates.", { ...analysis, coverage: percent(analysis.coverage) }))),
      table(header, analysis.rules.map((report) => row(kind, report, ruleOf(report)))))));
  replace(byId("lists"), Object.entries(lists).map(([name, words]) => [h("dt", { class: "code" }, name), h("dd", {}, words.slice(0, 60).join(", "))]));
}

const explainer = new Explainer(guarded(load));
form.addEventListener("submit", guarded(async () => {
  await api("PUT", "rules", { query: { replaces: editing }, body: typed() });
  toast(_("Saved."));
  editing = null;
  field.value = "";
  form.querySelector(".primary").textContent = _("Save");
  await Promise.all([preview(), load(), suggest()]);
}));
form.addEventListener("input", debounced(() => preview()));
for (const choice of [side, labelMenu]) choice.addEventListener("change", () => suggest());
byId("ways").addEventListener("click", ({ target }) => target.dataset.way && choose(target.dataset.way));
byId("list").addEventListener("submit", guarded(async ({ target }) => {
  const { name, words } = Object.fromEntries(new FormData(target));
  await api("PUT", "word-lists", { body: { name, words: words.split(/[,、，]/).map((word) => word.trim()).filter(Boolean) } });
  target.reset();
  await load();
}));

replace(labelMenu, labels.map(({ name }, index) => h("option", { value: index }, name)));
if (labels.length) {
  guarded(load)();
  suggest();
} else {
  replace(form.closest("section"), h("a", { href: "/labels" }, _("This project has no labels yet. Add some.")));
}
