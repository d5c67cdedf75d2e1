// The owner's part of the Team page: accounts, tokens and assignment.

import { api } from "./api.js";
import { _ } from "./boot.js";
import { byId, guarded, h, menu, replace, table, toast } from "./dom.js";

const ROLES = { annotator: _("annotator"), reviewer: _("reviewer"), owner: _("owner") };

function showOnce(title, secret) {
  const [caption, field] = byId("secret").children;
  byId("secret").hidden = false;
  caption.textContent = title;
  field.value = secret;
  field.select();
}

const showInvitation = (name, { invitation }) =>
  showOnce(_("Send {name} this link. It works once, within a week.", { name }), `${location.origin}/join?token=${invitation}`);

const action = (title, run) => h("button", { class: "quiet", onclick: guarded(async () => { await run(); await load(); }) }, title);

function row({ name, role, quota, joined, tokens }) {
  const isAccount = name !== "owner";
  const onchange = guarded(async () => {
    await api("PATCH", "users", { body: { name, role: roles.value, quota: limit.value ? Number(limit.value) : null } });
    toast(_("Saved."));
  });
  const roles = menu(ROLES, role, { onchange, disabled: !isAccount, "aria-label": _("Role") });
  const limit = h("input", { type: "number", min: 0, value: quota, onchange, disabled: !isAccount, "aria-label": _("Quota") });
  const newToken = (only) => async () =>
    showOnce(_("Copy the token now. It is not shown again."), (await api("POST", "tokens", { body: { name, predict_only: only } })).token);
  return [
    [name, !joined && h("small", {}, _("has not joined yet"))], roles, limit,
    [tokens.map(({ id, purpose }) => h("small", {}, `${id} · ${purpose} `, action(_("Revoke"), () => api("DELETE", "tokens", { query: { id } })))),
      action(_("New token"), newToken(false)), action(_("Predict-only token"), newToken(true))],
    isAccount && [
      action(_("New link"), async () => showInvitation(name, await api("POST", "invitations", { body: { name } }))),
      action(_("Remove"), () => confirm(_("Remove {name}? Their answers stay.", { name })) && api("DELETE", "users", { query: { name } })),
    ],
  ];
}

async function load() {
  replace(byId("accounts"), table([_("Name"), _("Role"), _("Quota"), _("API tokens"), ""], (await api("GET", "users")).map(row)));
}

export const manageAccounts = guarded(async () => {
  const policy = byId("policy");
  replace(byId("new-role"), menu(ROLES, "annotator", { name: "role", "aria-label": _("Role") }));
  byId("invite").addEventListener("submit", guarded(async ({ target }) => {
    const body = Object.fromEntries(new FormData(target));
    showInvitation(body.name, await api("POST", "users", { body }));
    target.reset();
    await load();
  }));
  policy.addEventListener("submit", guarded(async () => {
    await api("PUT", "assignment", { body: Object.fromEntries(new FormData(policy)) });
    toast(_("Saved."));
  }));
  for (const [name, value] of Object.entries(await api("GET", "assignment"))) policy.elements[name].value = value;
  await load();
});
