import { api } from "./api.js";
import { _ } from "./boot.js";
import { byId, guarded, h, replace } from "./dom.js";

const form = byId("upload");

async function upload(file, options) {
  try {
    const report = await api("POST", "import", { query: { ...options, name: file.name }, body: file });
    const added = report.labels.map((label) => label.name).join(", ");
    return h("p", { class: "good" },
      _("{name}: {documents} new documents and {votes} new answers.", { ...report, name: file.name }),
      added && ` ${_("New labels: {added}", { added })}`);
  } catch (error) {
    return h("p", { class: "bad" }, error.message, " ", _("Nothing of this file was imported."));
  }
}

form.addEventListener("submit", guarded(async ({ submitter }) => {
  const { file, ...options } = Object.fromEntries(new FormData(form));
  replace(byId("result"));
  submitter.disabled = true;
  byId("uploading").hidden = false;
  for (const each of form.elements.file.files) byId("result").append(await upload(each, options));
  submitter.disabled = false;
  byId("uploading").hidden = true;
}));
