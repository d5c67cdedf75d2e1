// What one side holds and the other cannot, by the codes of formats/losses.py.

import { _, number } from "../boot.js";
import { h } from "../dom.js";

const LOSSES = {
  files: _("files in no format that Fusen reads"),
  sheets: _("sheets with no text column"),
  events: _("events (their triggers are kept as spans)"),
  event_notes: _("attributes and notes of events or of spans that were left out"),
  discontinuous: _("discontinuous spans"),
  joined: _("breaks in spans that only white space interrupts (each span is kept whole)"),
  zero_length: _("spans of no characters"),
  repeated: _("repeats of a span"),
  untyped_relations: _("relations with no type"),
  loose_relations: _("relations that do not join two spans"),
  results: _("results other than spans, relations and classes"),
  drafts: _("drafts"),
  skipped: _("answers that were skipped or rejected (their texts are kept)"),
  unseen: _("empty label lists, taken as not labelled yet (More options can change that)"),
  token_columns: _("tokens' other labels, such as parts of speech and syntax"),
  slots: _("slot features"),
  patterns: _("patterns that are more than a list of words"),
  user_data: _("custom attributes of documents"),
  label_keys: _("labels' shortcut keys that are taken or need a modifier"),
  spans: _("spans"),
  relations: _("relations"),
  classes: _("documents' classes"),
  overlapping: _("spans that overlap a longer one"),
  untyped_spans: _("spans with no label"),
  trimmed: _("white space at the edge of spans"),
  spacing: _("documents' exact white space"),
  against: _("votes against a label"),
  details: _("scores, sources and metadata of spans and relations"),
  ids: _("documents' ids"),
  meta: _("documents' metadata"),
  workers: _("voters' names"),
  roles: _("marks for weak, gold and reviewers' labels"),
  unjudged: _("documents whose spans nobody has judged"),
  nothing_here: _("answers of “nothing here”, which look like no answer"),
  renamed: _("labels whose names had to be respelled"),
  other_labels: _("labels of other kinds"),
};

export const lossList = (title, losses) =>
  losses.length > 0 && h("div", { class: "notice losses" }, h("strong", {}, title),
    h("ul", {}, losses.map(({ code, count, message }) =>
      h("li", {}, h("b", {}, number(count)), " ", h("span", {}, LOSSES[code] ?? message ?? code)))));
