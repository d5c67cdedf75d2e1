// Building elements. Strings only ever become text nodes, so users' text cannot become markup.

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return replace(element, children);
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);
export const byId = (id) => document.getElementById(id);

/** Set an element's children; nested lists are flattened, and false or null ones left out. */
export function replace(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child !== false && child != null) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

export function table(header, rows) {
  const row = (cells, tag) => h("tr", {}, cells.map((cell) => h(tag, {}, cell)));
  return h("div", { class: "scroll" }, h("table", {}, h("thead", {}, row(header, "th")), h("tbody", {}, rows.map((cells) => row(cells, "td")))));
}

let toastTimer;
export function toast(message) {
  Object.assign(byId("toast"), { textContent: message, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 2500 + 50 * message.length);
}

/** Wrap an action so that its failure is shown, and a form does not navigate. */
export const guarded = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  try {
    await action(event);
  } catch (error) {
    toast(error.message);
  }
};

/** Wrap a request so that only the newest call's reply is shown. */
export function latestOnly(request, show) {
  let newest = 0;
  return guarded(async (...given) => {
    const own = ++newest;
    const reply = await request(...given);
    if (own === newest) show(reply);
  });
}

export function debounced(action, milliseconds = 150) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

/** A row of buttons of which one is chosen: {value: title}. */
export function tabs(titles, chosen, choose) {
  return h("div", { class: "tabs" }, Object.entries(titles).map(([value, title]) =>
    h("button", { type: "button", "aria-pressed": String(value === chosen), onclick: guarded(() => choose(value)) }, title)));
}

export function menu(titles, chosen, attributes = {}) {
  return h("select", attributes, Object.entries(titles).map(([value, title]) => h("option", { value, selected: value === chosen }, title)));
}
