import { number, percent } from "./boot.js";
import { h, svg } from "./dom.js";
import { paletteColor } from "./scheme.js";

const [WIDTH, HEIGHT, LEFT, TOP, RIGHT, BOTTOM] = [640, 280, 44, 10, 20, 44];

/** Lines of [x, ratio] points: [{name, points}]. */
export function lineChart(lines, xTitle) {
  const most = Math.max(...lines.flatMap(({ points }) => points.map(([x]) => x)));
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(1, most / 5)));
  const step = [1, 2, 5, 10].map((factor) => factor * magnitude).find((size) => most / size <= 6);
  const ticks = Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step);
  const x = (value) => LEFT + (value / ticks.at(-1)) * (WIDTH - LEFT - RIGHT);
  const y = (ratio) => HEIGHT - BOTTOM - ratio * (HEIGHT - TOP - BOTTOM);
  const summary = lines.map(({ name, points }) => `${name}: ${percent(points.at(-1)[1])}`);
  return [
    svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary.join("; ") },
      [0, 0.25, 0.5, 0.75, 1].map((ratio) => [
        svg("line", { class: "grid", x1: LEFT, x2: WIDTH - RIGHT, y1: y(ratio), y2: y(ratio) }),
        svg("text", { x: LEFT - 8, y: y(ratio) + 4, "text-anchor": "end" }, percent(ratio, 0)),
      ]),
      ticks.map((tick) => svg("text", { x: x(tick), y: y(0) + 18, "text-anchor": "middle" }, number(tick))),
      svg("text", { x: (LEFT + WIDTH) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, xTitle),
      lines.map(({ points }, index) =>
        svg("g", { style: { "--color": paletteColor(index) } },
          svg("polyline", { points: points.map(([at, ratio]) => `${x(at)},${y(ratio)}`).join(" ") }),
          (points.length > 40 ? points.slice(-1) : points).map(([at, ratio]) =>
            svg("circle", { cx: x(at), cy: y(ratio), r: 3.5 }, svg("title", {}, `${number(at)}: ${percent(ratio)}`))),
        )),
    ),
    h("p", { class: "row" }, summary.map((text, index) => h("span", { class: "chip", style: { "--color": paletteColor(index) } }, text))),
  ];
}

/** Rows of {name, value, color, text}. */
export function barChart(rows, most = Math.max(1, ...rows.map((row) => row.value))) {
  return h("div", { class: "bars" }, rows.map(({ name, value, color, text }) => [
    h("span", {}, name),
    h("span", { class: "bar", style: { "--color": color, width: `${(100 * Math.max(0, value)) / most}%` } }),
    h("span", {}, text ?? number(value)),
  ]));
}

export const figure = (title, value, detail) =>
  h("div", { class: "card" }, h("dt", {}, title), h("dd", {}, value, " ", detail && h("small", {}, detail)));
