// In a masking project: the document as it would be exported with the marks that are on it now.
//
// The server makes it with the code of the export, so the two cannot differ.

import { api } from "../api.js";
import { byId, replace } from "../dom.js";
import { excerpt } from "../excerpt.js";

let asked = null;

/** Call it whenever the marks may have changed. Suggestions count, since Enter accepts them. */
export async function showMaskedPreview(id, draft) {
  const preview = byId("masked-preview");
  const body = preview && { id, spans: draft.answer(true).spans ?? [] };
  if (!preview || JSON.stringify(body) === JSON.stringify(asked)) return;
  if (asked?.id !== id) replace(preview);
  asked = body;
  preview.classList.add("stale");
  const shown = await api("POST", "mask/preview", { body }).then(({ text, spans }) => excerpt(text, spans), (error) => error.message);
  if (asked !== body) return;
  replace(preview, shown).classList.remove("stale");
  if (typeof shown === "string") asked = null;
}
