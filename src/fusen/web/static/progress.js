import { api } from "./api.js";
import { _, number, percent } from "./boot.js";
import { barChart, figure, lineChart } from "./charts.js";
import { byId, guarded, h, replace } from "./dom.js";
import { followJob } from "./jobs.js";
import { chip, colorOf } from "./scheme.js";
import { showWarning } from "./status.js";

const TRENDS = {
  rising: () => _("More labelling still pays."),
  flat: () => _("More labelling has stopped paying."),
  unknown: () => _("It is too early to tell whether more labelling pays."),
};
const points = (ratio) => `${ratio < 0 ? "−" : "+"}${Math.abs(100 * ratio).toFixed(1)}`;

function describe(estimate) {
  if (!estimate) return h("p", { class: "muted" }, _("The estimate appears after 25 answers."));
  const { f1, gain, trend, random } = estimate;
  const counts = { answered: number(estimate.answered), measured: number(estimate.measured) };
  return [
    h("p", { class: "score" }, percent(f1.value, 0), " ", h("small", {}, _("90% interval: {low} to {high}", { low: percent(f1.low, 0), high: percent(f1.high, 0) }))),
    h("p", {}, h("strong", {}, TRENDS[trend]()), " ",
      _("The later half of the answers changed F1 by {gain} points ({low} to {high}).", { gain: points(gain.value), low: points(gain.low), high: points(gain.high) })),
    h("p", { class: "muted" }, random ? _("Measured after {answered} answers, on {measured} that were drawn at random and kept from the model.", counts)
      : _("Measured after {answered} answers, on {measured} that were kept from the model. If Fusen chose them, they are harder than average. From the 100th answer, one document in ten is drawn at random for a fair measure.", counts)),
  ];
}

const show = guarded(async () => {
  const progress = await api("GET", "progress");
  const { model, median_seconds: seconds } = progress;
  showWarning(progress);
  replace(byId("figures"),
    figure(_("Answered"), number(progress.answered), `/ ${number(progress.documents - progress.gold)}`),
    figure(_("Skipped"), number(progress.skipped)),
    figure(_("Gold"), number(progress.gold)),
    figure(_("Seconds per document"), seconds == null ? "–" : seconds.toFixed(1)),
    figure(_("Model"), model ? `#${model.version}` : "–", model && _("trained in {seconds} s", { seconds: model.seconds.toFixed(1) })),
  );
  replace(byId("estimate"), describe(progress.estimate));
  const lines = [
    { name: _("F1 of the suggestions"), points: progress.suggestion_curve },
    { name: _("F1 on gold documents"), points: progress.gold_curve },
  ].filter(({ points }) => points.length).map(({ name, points }) => ({ name, points: points.map((point) => [point.documents, point.f1]) }));
  replace(byId("curve"), lines.length ? lineChart(lines, _("Documents labelled")) : h("p", { class: "empty muted" }, _("The curve starts after ten answers.")));
  replace(byId("counts"), barChart(progress.labels.map(({ kind, name, count }) => ({ name: chip(kind, name), value: count, color: colorOf(kind, name) }))));
});

show();
setInterval(() => document.hidden || show(), 10_000);

followJob("cross_evaluation", byId("cross-evaluate"), ({ result }) =>
  replace(byId("heat-map"), result && h("img", { src: `/api/cross-evaluation.svg?${Date.now()}`, alt: _("Cross-evaluation") })));
