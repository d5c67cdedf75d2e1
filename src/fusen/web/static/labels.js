import { api } from "./api.js";
import { _, project } from "./boot.js";
import { byId, guarded, h, replace, toast } from "./dom.js";
import { colorOf, labelsOf, paletteColor } from "./scheme.js";

function endMenu(name, title, chosen) {
  const options = labelsOf("span").map((label) => h("option", { selected: label.name === chosen, value: label.name }, label.name));
  return h("select", { name, "aria-label": title }, h("option", { value: "" }, _("any span")), options);
}

async function save(form, kind, replaces) {
  const fields = Object.fromEntries(new FormData(form));
  const key = fields.key.normalize("NFKC").toLowerCase() || null;
  const body = { ...fields, kind, key, name: fields.name.trim(), head: fields.head || null, tail: fields.tail || null, symmetric: "symmetric" in fields };
  await api("PUT", "labels", { query: { replaces }, body });
  await load();
  if (replaces) toast(_("Saved."));
  else document.querySelector(`[data-kind="${kind}"] form:last-child [name=name]`).focus();
}

async function remove({ name, kind, uses }) {
  const query = { name, kind, force: uses > 0 };
  if (uses && !confirm(_("{name} is used {uses} times. Delete the label and all those annotations?", { name, uses }))) return;
  await api("DELETE", "labels", { query });
  await load();
}

function row(kind, label) {
  const color = label ? colorOf(kind, label.name) : paletteColor(project.labels.length);
  const onsubmit = guarded(({ target }) => save(target, kind, label?.name));
  return h("form", { class: "row label-row", onsubmit },
    h("input", { name: "color", type: "color", value: color, "aria-label": _("Colour") }),
    h("input", { name: "name", required: true, value: label?.name, placeholder: _("New label"), "aria-label": _("Name") }),
    h("input", { name: "key", maxlength: 1, value: label?.key, "aria-label": _("Key"), title: _("Key") }),
    kind === "relation" && [
      endMenu("head", _("From"), label?.head), "→", endMenu("tail", _("To"), label?.tail),
      h("label", { class: "check" }, h("input", { name: "symmetric", type: "checkbox", checked: label?.symmetric }), _("symmetric")),
    ],
    h("input", { name: "description", class: "grow", value: label?.description, placeholder: _("When to use it"), "aria-label": _("When to use it") }),
    h("span", { class: "uses muted" }, label && _("{uses} uses", label)),
    h("button", { class: !label && "primary" }, label ? _("Save") : _("Add")),
    h("button", { type: "button", disabled: !label, onclick: guarded(() => remove(label)) }, _("Delete")),
  );
}

async function load() {
  project.labels = (await api("GET", "scheme")).labels;
  for (const list of document.querySelectorAll("[data-kind]")) {
    const { kind } = list.dataset;
    replace(list, labelsOf(kind).map((label) => row(kind, label)), row(kind));
  }
}

async function change(body) {
  await api("PATCH", "scheme", { body });
  toast(_("Saved."));
}

byId("guidelines").addEventListener("submit", guarded(() => change({ guidelines: byId("guidelines-text").value })));
byId("multiple-classes").addEventListener("change", guarded(({ target }) => change({ multiple_classes: target.checked })));
byId("relation-distance").addEventListener("change", guarded(({ target }) => change({ relation_distance: target.value ? Number(target.value) : "sentence" })));
guarded(load)();
