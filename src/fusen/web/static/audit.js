// The acceptance check: set the pass mark, go through the sample, read the report.

import { api } from "./api.js";
import { showReport } from "./audit_report.js";
import { _ } from "./boot.js";
import { byId, guarded, h, latestOnly, replace, toast } from "./dom.js";
import { excerpt } from "./excerpt.js";
import { onKey } from "./keyboard.js";
import { colorOf, labelsOf } from "./scheme.js";

const form = byId("mark");
const settings = byId("settings").querySelector("form");
let report = null;
let shown = null;
let leaks = new Set();
let busy = false;

function passMark() {
  const { leak_rate: rate, confidence, tolerated } = form.elements;
  const share = (input) => Number((input.value / 100).toPrecision(12));
  return { leak_rate: share(rate), confidence: share(confidence), tolerated: Number(tolerated.value) };
}

const showPlan = latestOnly(
  () => form.checkValidity() && api("GET", "audit/plan", { query: passMark() }),
  (plan) => replace(byId("plan"), plan && _("You will check {size} of the {population} documents. It passes with up to {tolerated} leaks.", plan)),
);

function showKinds() {
  const kinds = labelsOf("span").filter(({ name }) => name in report.kinds);
  replace(byId("kinds"), kinds.map(({ name, key, description }) =>
    h("button", { class: "chip", title: description, style: { "--color": colorOf("span", name) }, "aria-pressed": String(leaks.has(name)), onclick: () => toggle(name) },
      name, key && h("kbd", {}, key.toUpperCase()))));
  byId("finding").textContent = leaks.size ? _("Report the leak") : _("Nothing is left");
}

function toggle(kind) {
  if (!leaks.delete(kind)) leaks.add(kind);
  showKinds();
}

async function showDocument(position) {
  shown = await api("GET", "audit/document", { query: { position } });
  byId("check").hidden = !shown;
  if (!shown) return;
  leaks = new Set(shown.leaks ?? []);
  byId("position").textContent = `${shown.position} / ${report.sample}`;
  byId("back").disabled = shown.position === 1;
  replace(byId("masked"), excerpt(shown.text, shown.spans));
  replace(byId("beside"), [["id", shown.id], ...Object.entries(shown.meta ?? {})].map(([key, value]) =>
    [h("dt", {}, key), h("dd", {}, typeof value === "string" ? value : JSON.stringify(value))]));
  showKinds();
}

async function show(newest) {
  report = newest;
  form.hidden = Boolean(report);
  byId("again").hidden = byId("report").hidden = !report;
  if (!report) return showPlan();
  await showDocument();
  showReport(report, (position) => exclusive(() => showDocument(position))());
}

/** One request at a time: a second Enter must not pass a document that has not been seen. */
const exclusive = (action) => guarded(async () => {
  if (busy) return;
  busy = true;
  await Promise.resolve(action()).finally(() => (busy = false));
});

const save = exclusive(async () => show(await api("POST", "audit/check", { body: { id: shown.id, leaks: [...leaks], round: report.round } })));
const back = exclusive(() => shown.position > 1 && showDocument(shown.position - 1));

onKey((key, event) => {
  if (!shown || busy || event.repeat || event.ctrlKey || event.metaKey) return false;
  const kind = labelsOf("span").find((label) => label.key === key && label.name in report.kinds);
  const action = kind ? () => toggle(kind.name) : { Enter: save, b: back }[key];
  return action ? action() : false;
});
byId("save").addEventListener("click", save);
byId("back").addEventListener("click", back);
// A clicked button must not take the focus, or the next Enter would press it again.
byId("check").addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
byId("again").addEventListener("click", () => {
  const { leak_rate: rate, confidence, tolerated } = report.mark;
  for (const [name, value] of Object.entries({ leak_rate: 100 * rate, confidence: 100 * confidence, tolerated })) form.elements[name].value = Number(value.toPrecision(12));
  form.hidden = !form.hidden;
  showPlan();
});
form.addEventListener("input", showPlan);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  document.activeElement.blur();
  const body = { ...passMark(), again: Boolean(report), allow_unreviewed: form.elements.allow_unreviewed.checked };
  exclusive(async () => show(await api("POST", "audit", { body })))();
});
settings.addEventListener("submit", guarded(async () => {
  const terms = (name) => settings.elements[name].value.split("\n").filter((term) => term.trim());
  await api("PATCH", "masking", { body: { method: settings.elements.method.value, allow: terms("allow"), deny: terms("deny") } });
  toast(_("Saved."));
}));

exclusive(async () => {
  const status = await api("GET", "masking");
  byId("reviewed").textContent = _("{reviewed} of {documents} documents reviewed", { ...status, reviewed: status.documents - status.unreviewed });
  byId("unreviewed").hidden = !status.unreviewed;
  for (const name of ["method", "allow", "deny"]) settings.elements[name].value = [status[name]].flat().join("\n");
  await show(await api("GET", "audit"));
})();
