// The language and theme menus.

import { byId } from "./dom.js";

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
