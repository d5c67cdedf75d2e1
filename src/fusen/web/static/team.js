import { manageAccounts } from "./accounts.js";
import { api } from "./api.js";
import { _, number, percent, user } from "./boot.js";
import { barChart, figure } from "./charts.js";
import { byId, guarded, h, replace, table, tabs } from "./dom.js";
import { chip, colorOf } from "./scheme.js";

const TITLES = { span: _("Agreement on spans"), relation: _("Agreement on relations"), class: _("Agreement on classes") };
const MEASURES = { kappa: _("Cohen's kappa"), alpha: _("Krippendorff's alpha"), f1: "F1" };
const decimal = (value) => value?.toFixed(2) ?? "–";

function habit({ truth, given }) {
  if (truth && given) return _("often calls {truth} {given}", { truth, given });
  return truth ? _("misses {truth}", { truth }) : _("over-marks {given}", { given });
}

function confusions({ confusions: all, habits }) {
  const mistakes = all.filter(({ truth, given }) => truth !== given).sort((a, b) => b.count - a.count).slice(0, 8);
  if (!mistakes.length) return "–";
  return h("details", {}, h("summary", {}, habits.slice(0, 2).map(habit).join("; ") || _("none stands out")),
    mistakes.map(({ truth, given, count }) => h("small", {}, `${truth ?? "∅"} → ${given ?? "∅"}: ${number(count)}`)));
}

function agreementCard(kind, agreement) {
  const card = h("section", { class: "card stack" });
  const draw = (measure) => replace(card,
    h("div", { class: "row" }, h("h2", { class: "grow" }, TITLES[kind]), tabs(MEASURES, measure, draw)),
    h("dl", { class: "figures" }, Object.entries(MEASURES).map(([name, title]) => figure(title, decimal(agreement[name])))),
    h("div", { class: "columns" },
      barChart(Object.entries(agreement.labels).map(([name, each]) => ({ name: chip(kind, name), value: each[measure], text: decimal(each[measure]), color: colorOf(kind, name) })), 1),
      h("div", { class: "scroll" }, h("img", { src: `/api/agreement.svg?${new URLSearchParams({ kind, measure })}`, alt: _("Agreement between each two people") }))));
  return draw("kappa");
}

guarded(async () => {
  const { people, agreement } = await api("GET", "team");
  const header = [_("Name"), _("Answers"), _("Seconds per document"), _("F1 on gold documents"), _("Reliability"), _("Over-trust"), _("Habits")];
  const rows = people.map((person) => [
    person.name, number(person.answers), person.median_seconds?.toFixed(1) ?? "–",
    ...[person.gold_f1, person.reliability, person.over_trust].map((ratio) => percent(ratio)), confusions(person),
  ]);
  replace(byId("people"), rows.length ? table(header, rows) : h("p", { class: "muted" }, _("Nobody has answered yet.")));
  replace(byId("agreement"), Object.entries(agreement).map(([kind, each]) => agreementCard(kind, each)));
})();
if (user.role === "owner") manageAccounts();
