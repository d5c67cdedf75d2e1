// A round of the acceptance check, in words and tables.

import { api } from "./api.js";
import { _, number, percent } from "./boot.js";
import { byId, guarded, h, replace, table } from "./dom.js";
import { linkTo } from "./excerpt.js";

const verdictName = (verdict) => ({ open: _("Being checked"), pass: _("Passed"), fail: _("Not passed"), abandoned: _("Abandoned") })[verdict];
const exactly = (share) => `${Number((100 * share).toPrecision(12))}%`;

function rates(title, byName) {
  return table([title, _("Checked"), _("With a leak"), _("At least"), _("At most")], Object.entries(byName).map(([name, rate]) =>
    [name, number(rate.checked), h("span", { class: rate.leaks ? "bad" : "" }, number(rate.leaks)), percent(rate.lower, 2), percent(rate.upper, 2)]));
}

function result({ overall, population, sample, confidence }) {
  const count = _("{checked} of {sample} checked, {leaks} with a leak.", { ...overall, sample });
  if (!overall.checked) return count;
  const share = overall.checked === population
    ? _("That is every document, so the share is exactly {share}.", { share: percent(overall.leaks / population, 2) })
    : _("The share with a leak is at least {lower} and at most {upper}, each at {confidence} confidence.",
      { lower: percent(overall.lower, 3), upper: percent(overall.upper, 3), confidence: exactly(confidence) });
  return `${count} ${share}`;
}

/** The report holds masked ids alone, so the way to a document is asked for when it is wanted. */
const correct = (position) => guarded(async () => location.assign(linkTo((await api("GET", "audit/document", { query: { position } })).document)));

/** `open(position)` shows a document of the sample again. */
export function showReport(report, open) {
  const { mark, overall } = report;
  Object.assign(byId("verdict"), { textContent: verdictName(report.verdict), className: `verdict ${report.verdict}` });
  byId("terms").textContent = _("Round {round}: under {rate} of documents with a leak, at {confidence} confidence. The sample may have {tolerated}.",
    { ...report, rate: exactly(mark.leak_rate), confidence: exactly(mark.confidence) });
  Object.assign(byId("checked"), { max: report.sample, value: overall.checked, hidden: overall.checked === report.sample });
  byId("result").textContent = result(report);
  replace(byId("remarks"), [
    !report.current && _("The documents have changed since the sample was drawn. This is about them as they were then."),
    report.withdrawn > 0 && _("Leaks that were reported and then taken back: {withdrawn}.", report),
    ...report.earlier.map((each) => _("Round {round}, for under {rate}: {verdict}, with {leaks} leaks in {checked} of {sample} checked.",
      { ...each, rate: exactly(each.leak_rate), verdict: verdictName(each.verdict) })),
  ].filter(Boolean).map((remark) => h("p", { class: "notice" }, remark)));
  replace(byId("by-kind"), overall.checked > 0 && rates(_("Kind"), report.kinds));
  replace(byId("by-worker"), overall.checked > 0 && rates(_("Worker"), report.workers));
  replace(byId("leaks"), report.leaks.length > 0 && table([_("Document"), _("Kinds that leak"), ""], report.leaks.map(({ id, kinds, position }) =>
    [h("button", { class: "link", onclick: () => open(position) }, id), kinds.join(", "), h("button", { class: "quiet", onclick: correct(position) }, _("Correct it"))])));
}
