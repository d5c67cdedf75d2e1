// The language and theme menus, and signing out.

import { api } from "./api.js";
import { byId, guarded } from "./dom.js";
import "./outbox.js";

function remember(name, value) {
  document.cookie = `fusen-${name}=${value}; path=/; max-age=31536000; samesite=lax`;
}

byId("language").addEventListener("change", ({ target }) => {
  remember("language", target.value);
  location.reload();
});
byId("theme").addEventListener("change", ({ target }) => {
  remember("theme", target.value);
  document.documentElement.dataset.theme = target.value;
});
byId("sign-out")?.addEventListener("click", guarded(async () => {
  await api("DELETE", "session");
  location.assign("/");
}));
