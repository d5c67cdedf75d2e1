import { api } from "./api.js";
import { _ } from "./boot.js";
import { byId, debounced, guarded, h, latestOnly, replace } from "./dom.js";
import { excerpt, linkTo } from "./excerpt.js";
import { metaLine } from "./metadata.js";
import { chip, classesOf } from "./scheme.js";

const STATES = { open: _("Open"), answered: _("Answered"), skipped: _("Skipped"), gold: _("Gold") };
const META = "meta.";
const form = byId("filters");
const valueLists = new Map();
let rows = [];
let after = 0;

const row = (record) =>
  h("li", {}, h("a", { href: linkTo(record.id) },
    h("span", { class: "with-meta" }, excerpt(record.text, record.spans), metaLine(record.meta)),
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

/** The values that a key's field suggests; they arrive after the fields that the address asks for. */
function valueList(key) {
  if (!valueLists.has(key)) valueLists.set(key, form.appendChild(h("datalist", { id: `values-${valueLists.size}` })));
  return valueLists.get(key);
}

function filterOn(key, value = "") {
  if (form.elements[META + key]) return form.elements[META + key];
  const input = h("input", { name: META + key, value, list: valueList(key).id, maxlength: 500, autocomplete: "off" });
  const remove = () => {
    filter.remove();
    load();
  };
  const filter = h("span", { class: "meta-filter" }, h("label", {}, h("span", {}, key), input),
    h("button", { type: "button", class: "quiet", "aria-label": _("Remove this filter"), onclick: remove }, "×"));
  byId("meta-filters").append(filter);
  return input;
}

const offerKeys = guarded(async () => {
  for (const [key, values] of Object.entries(await api("GET", "metadata"))) {
    replace(valueList(key), values.map((value) => h("option", { value })));
    byId("add-filter").append(h("option", { value: key }, key));
    byId("add-filter").hidden = false;
  }
});

for (const [name, value] of new URLSearchParams(location.search)) {
  if (name.startsWith(META)) filterOn(name.slice(META.length), value);
  else if (form.elements[name]) form.elements[name].value = value;
}
byId("add-filter").addEventListener("change", ({ target }) => {
  filterOn(target.value).focus();
  target.value = "";
});
form.addEventListener("input", debounced(() => load()));
form.addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => load(after));
load();
offerKeys();
