// Signing in with a password, or setting one with an invitation.

import { api } from "./api.js";
import { byId, guarded } from "./dom.js";

byId("sign-in").addEventListener("submit", guarded(async ({ target: form }) => {
  const token = new URLSearchParams(location.search).get("token");
  await api("POST", form.dataset.path, { body: { token, ...Object.fromEntries(new FormData(form)) } });
  location.replace("/");
}));
