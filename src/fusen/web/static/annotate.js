// The labelling loop: show a document, take the answer, show the next.

import { Editor } from "./annotate/editor.js";
import { showMaskedPreview } from "./annotate/masked_preview.js";
import { PairView } from "./annotate/pairs.js";
import { showDescriptions, showMeta, showPanels, words } from "./annotate/panels.js";
import { api } from "./api.js";
import { _, project } from "./boot.js";
import { Comments } from "./comments.js";
import { byId, guarded, toast } from "./dom.js";
import { linkTo } from "./excerpt.js";
import { Explainer } from "./explain.js";
import { onKey } from "./keyboard.js";
import * as outbox from "./outbox.js";
import { classesOf, labelsOf } from "./scheme.js";
import { describeModel, showWarning } from "./status.js";

let task = null;
let lastAnswered = null;
let busy = false;
let statusTimer;

const editor = new Editor(byId("text"), () => {
  showPanels(editor);
  showMaskedPreview(task.id, editor.draft);
  const possible = { back: task.previous, forward: task.revision && !task.review, undo: editor.draft.past.length, redo: editor.draft.future.length };
  for (const [command, can] of Object.entries(possible)) document.querySelector(`[data-command=${command}]`).disabled = !can;
});

const pairs = new PairView(editor, () => commands.submit());
const comments = new Comments();
const explainer = new Explainer(() => closeExplainer());

function closeExplainer() {
  byId("explain").hidden = true;
  byId("text").focus({ preventScroll: true });
}

/** What a reason could be about: the marks on the text, the one in focus first, and the pairs left unrelated. */
function subjects() {
  const { draft } = editor;
  const place = ({ start, end, label }) => ({ start, end, label });
  const marks = [...draft.of("relation"), ...draft.of("class"), ...draft.of("span")].filter((mark) => mark.label);
  const asked = (mark) => mark.id === editor.focus || (editor.pair?.includes(mark.head) && editor.pair.includes(mark.tail));
  const marked = marks.sort((a, b) => Boolean(asked(b)) - Boolean(asked(a))).map((mark) => ({
    title: mark.kind === "class" ? mark.label : `${mark.label}: ${words(editor, mark)}`,
    label: mark.label,
    kind: mark.kind,
    about: { class: [], span: [mark], relation: [draft.get(mark.head), draft.get(mark.tail)] }[mark.kind].map(place),
  }));
  const unrelated = pairs.unrelated().map(({ ends, label }) => ({
    title: `${_("not {label}", { label })}: ${ends.map((end) => words(editor, end)).join(" → ")}`,
    label,
    kind: "relation",
    against: true,
    about: ends.map(place),
  }));
  const denied = labelsOf("relation").length && !draft.of("relation").some((mark) => !editor.pair || asked(mark));
  return (denied ? [...unrelated, ...marked] : [...marked, ...unrelated]).map((subject) => ({ ...subject, example: task.id }));
}

function showStatus(status) {
  showWarning(status);
  const count = _("{answered} of {total} answered", { answered: status.answered, total: status.documents - status.gold });
  byId("status").textContent = `${count} · ${describeModel(status)}`;
  // Each document brings the status along, so it is asked for only while a person lingers, and seldom unless something is afoot.
  clearTimeout(statusTimer);
  statusTimer = setTimeout(refreshStatus, status.trainer.activity !== "idle" || !byId("notice").hidden ? 5000 : 30000);
}

const refreshStatus = () => api("GET", "status").then(showStatus, () => {});

function show(next, chosen) {
  task = next;
  byId("explain").hidden = true;
  byId("task").hidden = document.querySelector(".side").hidden = !task;
  byId("done").hidden = Boolean(task);
  byId("document-id").textContent = task ? task.id + (task.gold ? ` · ${_("Gold")}` : "") : "";
  history.replaceState(null, "", chosen ? linkTo(task.id) : "/");
  if (!task) return refreshStatus();
  editor.open(task);
  pairs.open(task);
  comments.show(task);
  const returned = task.comments.findLast((comment) => comment.recipient);
  const remark = task.review ? _("These are other people's labels. Saving records your decision as a reviewer.")
    : returned && _("{author} sent this back: {text}", returned);
  Object.assign(byId("remark"), { textContent: remark || "", hidden: !remark });
  showMeta(task.meta);
  showStatus(task.status);
  scrollTo(0, 0);
  byId("text").focus({ preventScroll: true });
}

/** One request at a time: a second Enter must not answer a text that has not been seen. */
const exclusive = (action) => guarded(async (argument) => {
  if (busy) return;
  busy = true;
  try {
    await action(argument);
  } finally {
    busy = false;
  }
});

const open = exclusive(async (id) => show(await (id ? api("GET", "document", { query: { id } }) : api("POST", "next")), id));

function showWaiting(error) {
  const cause = error?.status ? error.message : _("The server cannot be reached.");
  Object.assign(byId("waiting"), { textContent: `${cause} ${_("Your answer is kept in this browser, and will be sent by itself.")}`, hidden: !error });
  byId("task").inert = Boolean(error);
}

async function send(path, body) {
  const { next } = await outbox.send(path, { id: task.id, ...body }, showWaiting).finally(() => showWaiting(null));
  editor.draft.forget();
  lastAnswered = task.id;
  show(next);
}

async function decide(body) {
  await api("POST", "review", { body: { id: task.id, ...body } });
  editor.draft.forget();
  if (document.referrer) history.back();
  else location.assign("/review");
}

const submit = exclusive((withSuggestions) => {
  const answer = editor.draft.answer(withSuggestions);
  if (labelsOf("class").length && !project.multiple_classes && !classesOf(answer).length) return toast(_("Choose a class, or skip the document."));
  return task.review ? decide({ ...answer, revision: task.revision }) : send("answer", { ...answer, revision: task.revision });
});

const commands = {
  submit: () => submit(true),
  skip: exclusive(() => send("skip", {})),
  back: () => (task ? task.previous : lastAnswered) && open(task ? task.previous : lastAnswered),
  forward: () => task.revision && open(task.following),
  undo: () => editor.undo(),
  redo: () => editor.redo(),
  pairs: () => pairs.toggle(),
  explain: () => {
    if (!subjects().length) return toast(_("Label something first, then say why."));
    byId("explain").hidden = false;
    explainer.open(subjects());
  },
  help: () => byId("help").showModal(),
};

function shortcut(key, { shiftKey: shift, altKey: alt, repeat }) {
  return {
    Enter: () => repeat || (editor.linking ? editor.accept() : submit(!shift || project.masks)), // what the preview shows masked is saved so
    Escape: () => editor.clear(),
    " ": () => editor.accept(),
    a: () => editor.accept(),
    x: () => editor.remove(),
    Delete: () => editor.remove(),
    Backspace: () => editor.remove(),
    ArrowUp: () => editor.stepMark(-1),
    ArrowDown: () => editor.stepMark(1),
    ArrowLeft: () => (shift ? editor.extend(-1, alt) : editor.stepToken(-1, alt)),
    ArrowRight: () => (shift ? editor.extend(1, alt) : editor.stepToken(1, alt)),
    ",": () => editor.resize("start", !shift, alt),
    ".": () => editor.resize("end", !shift, alt),
    u: shift ? commands.redo : commands.undo,
    s: () => repeat || commands.skip(),
    r: commands.pairs,
    z: commands.explain,
    b: commands.back,
    n: commands.forward,
    "/": commands.help,
  }[key];
}

onKey((key, event) => {
  let action;
  if (!task) action = { b: commands.back, "/": commands.help }[key];
  else if (event.ctrlKey || event.metaKey) action = { z: event.shiftKey ? commands.redo : commands.undo, y: commands.redo }[key];
  else {
    const label = project.labels.find((each) => each.key === key);
    action = (!event.repeat && pairs.shortcut(key)) || (label ? () => editor.apply(label) : shortcut(key, event));
  }
  if (!action) return false;
  if (!busy) action();
});

for (const button of document.querySelectorAll("[data-command]")) button.addEventListener("click", () => commands[button.dataset.command]());
// A clicked button must not take the focus, or the next Enter would press it again.
byId("main").addEventListener("mousedown", (event) => event.target.closest("#task button, #marks button, [data-command]") && event.preventDefault());
document.addEventListener("copy", (event) => {
  if (!editor.selection || !getSelection().isCollapsed) return;
  event.clipboardData.setData("text/plain", editor.offsets.slice(editor.selection));
  event.preventDefault();
});

showDescriptions();
outbox.emptied.then(() => open(new URLSearchParams(location.search).get("id")));
