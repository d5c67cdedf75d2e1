import { marksOf } from "./annotate/draft.js";
import { Offsets } from "./annotate/offsets.js";
import { TextView } from "./annotate/view.js";
import { api } from "./api.js";
import { _, user } from "./boot.js";
import { Comments, moment } from "./comments.js";
import { byId, guarded, h, replace, table, toast } from "./dom.js";
import { linkTo } from "./excerpt.js";
import { followJob } from "./jobs.js";
import { onKey } from "./keyboard.js";
import { chip } from "./scheme.js";

const comments = new Comments();
const asked = new URLSearchParams(location.search);
const decided = [];
let queue = asked.get("queue") ?? "disputed";
let ids = [];
let at = 0;
let record = null;
let busy = false;

/** What a mark says, in a form that is equal across answers. */
function claim(mark, marks) {
  if (mark.kind !== "relation") return JSON.stringify([mark.kind, mark.label, mark.start, mark.end]);
  return JSON.stringify([mark.label, ...[mark.head, mark.tail].map((id) => [marks[id].start, marks[id].end])]);
}

/** The answers that can be taken by number; a model that doubts the labels comes last. */
const choices = () => [...record.answers, ...(record.predicted ? [{ ...record.predicted, voter: _("model") }] : [])];

function showAnswers() {
  const offsets = new Offsets(record.text, record.tokens);
  const all = [record, ...choices()].map((answer) => ({ answer, marks: marksOf({ answer }), element: h("div") }));
  const claims = all.map(({ marks }) => new Map(marks.map((mark) => [claim(mark, marks), mark])));
  // Each answer is held against the consensus: what it adds is outlined, and so is the place of a span that it lacks.
  all.slice(1).forEach(({ marks }, index) => {
    for (const mark of marks) mark.differs = !claims[0].has(claim(mark, marks));
    for (const [said, { kind, start, end }] of claims[0]) {
      const isBare = kind === "span" && !claims[index + 1].has(said) && !marks.some((mark) => mark.start < end && start < mark.end);
      if (isBare) marks.push({ id: marks.length, kind, start, end, state: "hint", differs: true });
    }
  });
  const buttons = (answer, index) => (index === 0
    ? [h("a", { class: "button", href: linkTo(record.id) }, _("Edit"), h("kbd", {}, "E")),
       h("button", { class: "primary", onclick: () => commands.take(record) }, _("Take the consensus"), h("kbd", {}, "Enter"))]
    : [answer.member && h("button", { class: "quiet", onclick: () => commands.sendBack(answer.voter) }, _("Send back")),
       h("button", { onclick: () => commands.take(answer) }, _("Take this"), index < 10 && h("kbd", {}, index))]);
  replace(byId("answers"), all.map(({ answer, marks, element }, index) =>
    h("section", { class: `card ${index ? "" : "consensus"}` },
      h("div", { class: "row" },
        h("h2", {}, index ? answer.voter : record.revision ? _("As it stands") : _("Consensus")),
        marks.filter((mark) => mark.kind === "class").map((mark) => Object.assign(chip("class", mark.label), { className: `chip ${mark.differs ? "differs" : ""}` })),
        h("span", { class: "grow" }), buttons(answer, index)),
      element)));
  for (const { marks, element } of all) {
    const view = new TextView(element);
    view.setText(offsets);
    view.draw(marks);
  }
}

function showHistory() {
  const what = ({ kind, skipped, origin, author, voter }) => (author !== voter ? _("changed for {voter}", { voter })
    : origin ? _("imported from {origin}", { origin }) : skipped ? _("Skipped") : kind === "reviewer" ? _("Reviewed") : _("Answered"));
  replace(byId("history"), table([_("Who"), _("Change"), _("When"), ""], record.history.toReversed().map((change) => [
    change.author, what(change), moment(change.time),
    change.current && (change.kind !== "gold" || change.revision > 1) && h("button", { class: "quiet", onclick: () => commands.undoChange(record.id, change) }, _("Undo")),
  ])));
}

async function show(position) {
  at = Math.max(0, Math.min(position, ids.length - 1));
  record = ids.length ? await api("GET", "review", { query: { id: ids[at] } }) : null;
  byId("case").hidden = !record;
  byId("done").hidden = Boolean(record);
  byId("position").textContent = record ? `${at + 1} / ${ids.length}` : "";
  byId("document-id").textContent = record?.id ?? "";
  document.querySelector("[data-command=undo]").disabled = !decided.length;
  if (!record) return;
  showAnswers();
  showHistory();
  comments.show(record);
}

async function load(name = queue) {
  queue = name;
  history.replaceState(null, "", `?${new URLSearchParams({ queue })}`);
  for (const button of byId("queues").children) button.ariaPressed = String(button.dataset.queue === queue);
  byId("find-errors").hidden = queue !== "errors";
  ids = await api("GET", "review/queue", { query: { name: queue } });
  await show(0);
}

async function leave() {
  ids.splice(at, 1);
  await (ids.length ? show(at) : load());
}

const actions = {
  load,
  back: () => show(at - 1),
  forward: () => show(at + 1),
  async take({ spans, relations, label }) {
    await api("POST", "review", { body: { id: record.id, revision: record.revision, spans, relations, label } });
    decided.push(record.id);
    await leave();
  },
  async sendBack(voter) {
    await comments.send(voter);
    toast(_("Sent back to {voter}.", { voter }));
    await leave();
  },
  async undoChange(id, { voter, kind }) {
    await api("POST", "review/undo", { body: { id, voter, kind } });
    if (!ids.includes(id)) ids.splice(at, 0, id);
    await show(ids.indexOf(id));
  },
  undo: () => decided.length && actions.undoChange(decided.pop(), { voter: user.name, kind: "reviewer" }),
};

// One at a time: a second key must not decide a document that has not been seen.
const commands = Object.fromEntries(Object.entries(actions).map(([name, action]) => [name, (...given) => guarded(async () => {
  if (busy) return;
  busy = true;
  await Promise.resolve(action(...given)).finally(() => (busy = false));
})()]));

onKey((key, event) => {
  if (event.ctrlKey || event.metaKey || event.repeat) return false;
  const chosen = record && (key === "Enter" ? record : choices()[Number(key) - 1]);
  const action = chosen ? () => commands.take(chosen) : { b: commands.back, n: commands.forward, u: commands.undo, e: record && (() => location.assign(linkTo(record.id))) }[key];
  return action ? action() : false;
});
byId("main").addEventListener("click", ({ target }) => {
  const button = target.closest("[data-queue], [data-command]");
  button?.blur();
  if (button) commands[button.dataset.command ?? "load"](button.dataset.queue);
});
// Coming back from the editor restores this page from the browser's cache, with the decision not yet in it.
addEventListener("pageshow", () => commands.load());
followJob("label_errors", byId("find-errors"), ({ waiting }) => !waiting && queue === "errors" && commands.load());
