import { api } from "./api.js";
import { _ } from "./boot.js";
import { byId, debounced, h, latestOnly, replace } from "./dom.js";
import { excerpt, linkTo } from "./excerpt.js";
import { chip, classesOf } from "./scheme.js";

const STATES = { open: _("Open"), answered: _("Answered"), skipped: _("Skipped"), gold: _("Gold") };
const form = byId("filters");
let rows = [];
let after = 0;

const row = (record) =>
  h("li", {}, h("a", { href: linkTo(record.id) },
    excerpt(record.text, record.spans),
    [...new Set(record.relations?.map((relation) => relation.label))].map((name) => chip("relation", name)),
    classesOf(record).map((name) => chip("class", name)),
    h("span", { class: `state ${record.status}` }, STATES[record.status]),
  ));

const load = latestOnly(
  async (from = 0) => {
    const filters = Object.fromEntries(new FormData(form));
    history.replaceState(null, "", `?${new URLSearchParams(filters)}`);
    const [, kind, label] = filters.label.match(/^(\w+):(.*)$/s) ?? [];
    return { from, ...(await api("GET", "documents", { query: { ...filters, kind, label, after: from } })) };
  },
  (reply) => {
    rows = [...(reply.from ? rows : []), ...reply.documents.map(row)];
    after = reply.after;
    replace(byId("documents"), rows.length ? rows : h("li", {}, h("p", { class: "muted" }, _("No document matches."))));
    byId("more").hidden = after === null;
  },
);

for (const [name, value] of new URLSearchParams(location.search)) if (form.elements[name]) form.elements[name].value = value;
form.addEventListener("input", debounced(() => load()));
form.addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => load(after));
load();
