// SPDX-License-Identifier: LGPL-2.1-or-later
// From a summary: rate against quality, and the BD-rates.

/**
 * @typedef {object} Encode
 * @property {string} file
 * @property {string} reference
 * @property {string} [group]
 * @property {string} status
 * @property {number} width
 * @property {number} height
 * @property {number | null} kbps
 * @property {Record<string, number | null | undefined>} scores
 * @property {string[]} errors
 * @property {Warning[]} [warnings]
 */

/**
 * @typedef {object} Summary
 * @property {Encode[]} encodes
 * @property {Matching[]} matchings one for each encode
 * @property {{reference: string, group: string, anchor: string, metric: string,
 *   percent: number | null, reason?: string}[]} bdRates
 * @property {string} firstKey
 * @property {{about: About, hulls: number[][]}[]} metrics a hull lists places among the encodes
 */

const RATE_MARGIN = { left: 58, right: 24, top: 16, bottom: 38 };
const RATE_HEIGHT = 340;

/** @param {number | null} kbps */
function formatRate(kbps) {
  return kbps ? kbps.toLocaleString("en", { maximumFractionDigits: kbps < 100 ? 1 : 0 }) : "–";
}

/** @param {Encode} encode */
function groupOf(encode) {
  return encode.group ?? "";
}

/**
 * Round rates for a logarithmic axis.
 * @param {number} low
 * @param {number} high
 * @param {number} most
 */
function rateTicks(low, high, most) {
  if (high < 3 * low) return multiplesOf(roundStep((2 * (high - low)) / most), low, high);
  const powers = multiplesOf(1, Math.log10(low) - 1, Math.log10(high)).map((n) => 10 ** n);
  const fits = (/** @type {number[]} */ factors) => factors.length * Math.log10(high / low) <= most;
  const factors = [
    [1, 1.5, 2, 3, 5, 7],
    [1, 2, 5],
  ].find(fits) ?? [1];
  return powers
    .flatMap((power) => factors.map((f) => f * power))
    .filter((r) => r >= low && r <= high);
}

class RatePlot {
  /**
   * @param {Encode[]} points
   * @param {Metric} metric
   * @param {number} width
   */
  constructor(points, metric, width) {
    const [rates, scores] = [
      points.map((p) => Number(p.kbps)),
      points.map((p) => Number(p.scores[metric.key])),
    ];
    const room = (Math.max(...scores) - Math.min(...scores)) * 0.08 || 1;
    this.metric = metric;
    this.width = width;
    this.rates = [Math.min(...rates) / 1.15, Math.max(...rates) * 1.15];
    this.scores = [Math.min(...scores) - room, Math.max(...scores) + room];
    this.hasSizes = new Set(points.map((point) => point.height)).size > 1;
    const about = { role: "img", "aria-label": `${metric.key} against bit rate` };
    this.picture = shape("svg", { width, height: RATE_HEIGHT, ...about }, ...this.#axes());
  }

  /** @param {number} rate */
  #toX(rate) {
    const share = Math.log(rate / this.rates[0]) / Math.log(this.rates[1] / this.rates[0]);
    return RATE_MARGIN.left + share * (this.width - RATE_MARGIN.left - RATE_MARGIN.right);
  }

  /** @param {number} score */
  #toY(score) {
    const share = (this.scores[1] - score) / (this.scores[1] - this.scores[0]);
    return RATE_MARGIN.top + share * (RATE_HEIGHT - RATE_MARGIN.top - RATE_MARGIN.bottom);
  }

  /** @param {Encode} encode */
  #place({ kbps, scores }) {
    return [this.#toX(Number(kbps)), this.#toY(Number(scores[this.metric.key]))];
  }

  #axes() {
    const [left, right] = this.rates.map((rate) => this.#toX(rate));
    const [bottom, top] = this.scores.map((score) => this.#toY(score));
    const step = roundStep((this.scores[1] - this.scores[0]) / 9);
    const across = multiplesOf(step, this.scores[0], this.scores[1]).flatMap((score) => [
      shape("path", { class: "grid", d: `M${left} ${this.#toY(score)}H${right}` }),
      shape(
        "text",
        { x: left - 8, y: this.#toY(score), "text-anchor": "end" },
        score.toFixed(decimalsOf(step)),
      ),
    ]);
    const along = rateTicks(this.rates[0], this.rates[1], (right - left) / 70).flatMap((rate) => [
      shape("path", { class: "grid", d: `M${this.#toX(rate)} ${top}V${bottom}` }),
      shape("text", { x: this.#toX(rate), y: bottom + 12 }, formatRate(rate)),
    ]);
    return [...across, ...along, shape("text", { x: (left + right) / 2, y: bottom + 28 }, "kb/s")];
  }

  /**
   * @param {Encode[]} points of one group
   * @param {Encode[]} hull
   * @param {number} number of the group
   */
  addGroup(points, hull, number) {
    const line = (/** @type {string} */ kind, /** @type {Encode[]} */ encodes) =>
      shape("polyline", {
        class: kind,
        points: encodes.map((encode) => this.#place(encode)).join(" "),
      });
    const byRate = [...points].sort((a, b) => Number(a.kbps) - Number(b.kbps));
    const sizes = [...new Set(points.map((point) => point.height))];
    const curves = sizes.map((size) =>
      line(
        "curve",
        byRate.filter((point) => point.height === size),
      ),
    );
    const outline = line("hull", hull);
    outline.setAttribute("stroke-dasharray", lineStyleOf(number).dashes.join(" ") || "none");
    const marks = byRate.flatMap((point) => this.#mark(point, hull));
    const colour = groupOf(points[0]) ? colourNameOf(number) : "muted";
    this.picture.append(
      shape("g", { style: `color: var(--${colour})` }, ...curves, outline, ...marks),
    );
  }

  /**
   * A point on the hull is labelled where a new size takes over.
   * @param {Encode} encode
   * @param {Encode[]} hull
   */
  #mark(encode, hull) {
    const isOnHull = hull.includes(encode);
    const isNewSize = hull[hull.indexOf(encode) - 1]?.height !== encode.height;
    const [x, y] = this.#place(encode);
    const score = formatScore(encode.scores[this.metric.key], this.metric.size);
    const text = `${encode.file}: ${encode.width}×${encode.height}, ${formatRate(encode.kbps)} kb/s, ${score}`;
    const dot = shape(
      "circle",
      { class: isOnHull ? "on-hull" : "", cx: x, cy: y, r: 4.5 },
      shape("title", {}, text),
    );
    dot.addEventListener("pointerenter", () => (byId("rate-point").textContent = text));
    const size = shape("text", { x, y: y - 12 * this.metric.sense }, `${encode.height}p`);
    return this.hasSizes && isOnHull && isNewSize ? [size, dot] : [dot];
  }
}

/**
 * @param {Summary} summary
 * @param {Encode[]} encodes those of one reference that are shown
 * @param {Metric} metric
 */
function showRatePlot(summary, encodes, metric) {
  const points = encodes.filter(
    ({ kbps, scores }) => Number(kbps) > 0 && typeof scores[metric.key] === "number",
  );
  const hulls = summary.metrics.find(({ about }) => about.key === metric.key)?.hulls ?? [];
  const onHull = hulls.flat().map((place) => summary.encodes[place]);
  const groups = [...new Set(summary.encodes.map(groupOf))];
  const legend = [];
  const plot = points.length ? new RatePlot(points, metric, byId("rate-plot").clientWidth) : null;
  for (const [number, group] of groups.entries()) {
    const members = points.filter((point) => groupOf(point) === group);
    if (!members.length) continue;
    plot?.addGroup(
      members,
      onHull.filter((point) => members.includes(point)),
      number,
    );
    if (group) legend.push(element("span", {}, swatchOf(number), group));
  }
  byId("rate-plot").replaceChildren(
    plot?.picture ?? element("p", { class: "hint" }, "No score to draw here"),
  );
  byId("rate-groups").replaceChildren(...legend);
  byId("rate-key").textContent = metric.key;
  byId("rate-meaning").textContent = explain(metric);
  byId("rate-point").textContent = "";
}

/** @param {Summary["bdRates"]} rates of one reference */
function showBdRates(rates) {
  const keys = [...new Set(rates.map((rate) => rate.metric))];
  const rows = [...new Set(rates.map((rate) => rate.group))].map((group) => {
    const cells = keys.map((key) => {
      const rate = rates.find((other) => other.group === group && other.metric === key);
      if (typeof rate?.percent === "number")
        return element("td", {}, `${formatChange(rate.percent, 2)}%`);
      return element("td", { class: "reason" }, rate?.reason ?? "–");
    });
    return element("tr", {}, element("td", { class: "name" }, group), ...cells);
  });
  const heading = `BD-rate against ${rates[0]?.anchor}`;
  byId("bd-rates").replaceChildren(
    ...(rates.length ? [table("BD-rates", [heading], keys, [element("tbody", {}, ...rows)])] : []),
  );
  byId("bd-help").hidden = !rates.length;
}

/**
 * @param {Summary} summary
 * @param {View | null} view
 */
function showSummary(summary, view) {
  const scored = summary.encodes.filter(({ status }) => status === "passed" || status === "missed");
  if (scored.length < (view ? 2 : 1)) return;
  const metrics = listMetrics(
    summary.metrics.map(({ about }) => about),
    (key) => scored.map(({ scores }) => scores[key]),
  );
  const logs = new Map(view?.logs.map((log) => [summary.encodes[log.index], log]));
  const isShown = (/** @type {Encode} */ encode) =>
    !logs.has(encode) || view?.isDrawn(logs.get(encode));

  const update = () => {
    const encodes = scored.filter(
      (encode) => encode.reference === reference.value && isShown(encode),
    );
    if (metric.value) showRatePlot(summary, encodes, metric.value);
    showBdRates(summary.bdRates.filter((rate) => rate.reference === reference.value));
    const headlines = metrics.filter((other) => other.isHeadline || other === metric.value);
    showDifferences(encodes, base.offer(encodes), headlines, logs);
  };
  const reference = new Choice("rate-reference", (/** @type {string} */ name) => name, update);
  const metric = new Choice("rate-metric", (/** @type {Metric} */ { key }) => key, update);
  const base = new Choice("difference-base", (/** @type {Encode} */ { file }) => file, update);
  const references = [...new Set(scored.map((encode) => encode.reference))];
  reference.offer(references);
  byId("rate-reference-label").hidden = references.length < 2;
  metric.offer(
    metrics,
    metrics.find(({ key }) => key === summary.firstKey),
  );

  showSection("rates");
  showSection("differences");
  view?.on("encodes", update);
  addEventListener("resize", update);
  update();
}
