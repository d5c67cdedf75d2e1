// Exporting, with what the chosen format could not hold.

import { api } from "../api.js";
import { _ } from "../boot.js";
import { byId, guarded, h, latestOnly, replace } from "../dom.js";
import { lossList } from "./losses.js";

/** Counting the losses takes as long as exporting, so a larger project learns them with its download. */
const COUNTED_UP_TO = 20_000;
const form = byId("export");
const shown = byId("export-losses");

function options() {
  for (const label of form.querySelectorAll("[data-format]")) {
    label.hidden = label.control.disabled = label.dataset.format !== form.elements.format.value;
  }
  return Object.fromEntries(new FormData(form));
}

const verdict = (title, losses) => lossList(title, losses) || h("p", { class: "good" }, _("Nothing is lost in this format."));

export const showLosses = latestOnly(
  async (always = false) => {
    const query = options();
    if (query.format === "jsonl" && query.masked !== "true") return verdict("", []);
    replace(shown, h("p", { class: "muted", "aria-busy": "true" }, _("Checking what this format can hold")));
    if (!always && (await api("GET", "status")).documents > COUNTED_UP_TO) {
      return h("button", { type: "button", onclick: () => showLosses(true) }, _("Check what would be lost"));
    }
    return api("GET", "export/losses", { query }).then(
      ({ losses }) => verdict(_("Would not be carried over:"), losses),
      (error) => h("p", { class: "bad" }, error.message),
    );
  },
  (element) => replace(shown, element),
);

async function download() {
  const response = await fetch(`/api/export?${new URLSearchParams(options())}`);
  if (!response.ok) throw new Error((await response.json()).detail);
  const [, encoded, plain] = response.headers.get("Content-Disposition").match(/filename\*=utf-8''(.*)|filename="(.*)"/);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: plain ?? decodeURIComponent(encoded) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const counts = [...response.headers.get("Fusen-Losses").matchAll(/(\w+)=(\d+)/g)];
  replace(shown, verdict(_("Not carried over:"), counts.map(([, code, count]) => ({ code, count: Number(count) }))));
}

form.addEventListener("change", () => showLosses());
form.addEventListener("submit", guarded(async () => {
  Object.assign(byId("download"), { disabled: true, ariaBusy: "true" });
  await download().finally(() => Object.assign(byId("download"), { disabled: false, ariaBusy: "false" }));
}));
