// Choosing files, seeing how they are read, and importing them.

import { api } from "../api.js";
import { _, user } from "../boot.js";
import { byId, guarded, h, latestOnly, replace } from "../dom.js";
import { lossList } from "./losses.js";
import { contents, question } from "./preview.js";

const form = byId("upload");
const fields = form.elements;
let upload = null;
let imported = () => {};

export const afterImport = (action) => (imported = action);

const query = () => ({ ...Object.fromEntries(new FormData(form)), upload });
const failure = (...message) => h("p", { class: "bad" }, message);

function setBusy(busy) {
  byId("working").hidden = !busy;
  byId("preview").inert = busy;
  if (busy) byId("import").disabled = true;
}

/** A menu's first entry leaves the choice to Fusen, and says what that was. */
function showChoice(menu, found, relevant = true) {
  menu.options[0].textContent = found && !menu.value ? _("Auto: {found}", { found }) : _("Auto");
  menu.closest("label").hidden = !relevant && !menu.value;
}

function showReading({ format, encoding, columns = [], text_column, error }) {
  for (const menu of [fields.text_column, fields.label_column]) {
    const names = new Set(["", ...columns, menu.value]);
    replace(menu, [...names].map((value) => h("option", { value, selected: value === menu.value }, value)));
  }
  showChoice(fields.format, [...fields.format.options].find((each) => each.value === format)?.textContent);
  showChoice(fields.encoding, encoding?.replaceAll("_", "-"), Boolean(encoding || error));
  showChoice(fields.text_column, text_column, columns.length > 1);
  showChoice(fields.label_column, null, columns.length > 1);
}

function answer(option, value) {
  const field = fields[option];
  if (field.options && ![...field.options].some((each) => each.value === value)) field.append(h("option", { value }, value));
  field.value = value;
  refresh();
}

const refresh = latestOnly(
  async () => {
    setBusy(true);
    const asked = upload;
    return { asked, ...(await api("GET", "uploads/preview", { query: query() }).catch((error) => ({ error: error.message }))) };
  },
  (reply) => {
    if (reply.asked !== upload) return;
    showReading(reply);
    replace(byId("preview"),
      reply.error && failure(reply.error),
      reply.question && question(reply.question, fields[reply.question.option], answer),
      reply.contents && contents(reply.contents));
    byId("settings").hidden = false;
    byId("import").disabled = !reply.contents;
    setBusy(false);
  },
);

function discardFiles() {
  // `keepalive` lets the request outlive a page that is closing.
  if (upload) fetch(`/api/uploads?upload=${upload}`, { method: "DELETE", headers: { "X-CSRF-Token": user.csrf }, keepalive: true }).catch(() => {});
  upload = null;
}

/** Options belong to one upload: a column chosen for the last file must not be forced on the next. */
function clear() {
  for (const field of fields) if (field.name) field.value = field.options ? (field.options[0]?.value ?? "") : "";
  for (const id of ["preview", "result"]) replace(byId(id));
  byId("settings").hidden = byId("decide").hidden = true;
  setBusy(false);
}

async function send(files) {
  discardFiles();
  clear();
  if (!files.length) return;
  setBusy(true);
  byId("files").disabled = true;
  try {
    ({ upload } = await api("POST", "uploads"));
    for (const file of files) await api("PUT", "uploads/file", { query: { upload, name: file.name }, body: file });
    byId("decide").hidden = false;
    refresh();
  } catch (error) {
    cancel();
    replace(byId("result"), failure(error.message));
  } finally {
    byId("files").disabled = false;
  }
}

function cancel() {
  discardFiles();
  clear();
  byId("files").value = "";
}

function showReport(report) {
  const added = report.labels.map((label) => label.name).join(", ");
  replace(byId("result"),
    h("p", { class: "good" }, _("Imported {documents} new documents and {votes} new answers.", report),
      added !== "" && ` ${_("New labels: {added}", { added })}`),
    lossList(_("Not carried over:"), report.losses),
    h("p", { class: "row" }, h("a", { class: "button primary", href: "/" }, _("Annotate")), h("a", { class: "button", href: "/documents" }, _("Documents"))));
}

form.addEventListener("change", ({ target }) => {
  if (target === byId("files")) return send([...target.files]);
  replace(byId("result"));
  if (upload) refresh();
});
form.addEventListener("keydown", (event) => {
  // Enter in a field confirms the field, and must not import what has not been previewed.
  if (event.key !== "Enter" || event.isComposing || event.target.type !== "text") return;
  event.preventDefault();
  event.target.blur();
});
form.addEventListener("submit", guarded(async () => {
  const options = query();
  setBusy((form.inert = true));
  try {
    const report = await api("POST", "uploads/import", { query: options });
    upload = null;
    cancel();
    showReport(report);
    imported();
  } catch (error) {
    replace(byId("result"), failure(error.message, " ", error.status ? _("Nothing was imported.") : ""));
    byId("import").disabled = false;
  } finally {
    setBusy((form.inert = false));
  }
}));
form.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
form.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (!byId("files").disabled) send([...(byId("files").files = event.dataTransfer.files)]);
});
byId("discard").addEventListener("click", cancel);
addEventListener("pagehide", cancel);
