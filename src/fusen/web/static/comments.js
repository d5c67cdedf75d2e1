import { api } from "./api.js";
import { user } from "./boot.js";
import { byId, guarded, h, replace } from "./dom.js";

export const moment = (seconds) => new Date(1000 * seconds).toLocaleString(document.documentElement.lang, { dateStyle: "short", timeStyle: "short" });

export class Comments {
  constructor() {
    this.field = byId("comment").elements.text;
    byId("comment").addEventListener("submit", guarded(() => this.send()));
  }

  show(record) {
    this.record = record;
    replace(byId("comments"), record.comments.map(({ author, recipient, time, text }) =>
      h("li", {}, h("small", {}, author, recipient && ` → ${recipient}`, ` · ${moment(time)}`), text)));
  }

  /** Send what is typed; with a recipient, their answer goes back to them with it. */
  async send(recipient) {
    const text = this.field.value;
    await api("POST", "comments", { body: { id: this.record.id, text, send_back_to: recipient } });
    this.field.value = "";
    this.field.blur();
    this.record.comments.push({ author: user.name, recipient, time: Date.now() / 1000, text });
    this.show(this.record);
  }
}
