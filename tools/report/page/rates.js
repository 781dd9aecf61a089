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
 * @property {number | null} [kbps]
 * @property {number | null} [bpp] in its place, for a still
 * @property {number} index its place among the encodes, which the page adds
 * @property {string} name likewise: `file`, for where there is little room
 * @property {Record<string, number | null | undefined>} scores
 * @property {string[]} errors
 * @property {Warning[]} [warnings]
 */

/**
 * @typedef {object} Summary
 * @property {Encode[]} encodes
 * @property {Matching[]} matchings one for each encode
 * @property {{reference: string | null, group: string, anchor: string, metric: string,
 *   percent: number | null, reason?: string}[]} bdRates with no reference, the mean over all
 * @property {string} firstKey
 * @property {{about: About, hulls: number[][]}[]} metrics a hull lists places among the encodes
 */

/** NaN if it is not known. @param {Encode | undefined} encode */
function rateOf(encode) {
  return Number(encode?.bpp ?? encode?.kbps ?? NaN);
}

/** @param {Encode | undefined} encode */
function unitOf(encode) {
  return typeof encode?.bpp === "number" ? "bpp" : "kb/s";
}

/** @param {number} rate */
function formatRate(rate) {
  const maximumFractionDigits = rate < 10 ? 3 : rate < 100 ? 1 : 0;
  return rate ? rate.toLocaleString("en", { maximumFractionDigits }) : "–";
}

/** @param {Encode} encode */
function groupOf(encode) {
  return encode.group ?? "";
}

/**
 * A hidden encode loses its point, but the lines still go through it: they would be false without.
 * @param {Summary} summary
 * @param {Encode[]} encodes those of one reference
 * @param {Encode[]} shown those that are not hidden
 * @param {Metric} metric
 */
function showRatePlot(summary, encodes, shown, metric) {
  const shownGroups = new Set(shown.map(groupOf));
  const points = encodes
    .filter((encode) => rateOf(encode) > 0 && typeof encode.scores[metric.key] === "number")
    .filter((encode) => shownGroups.has(groupOf(encode)))
    .sort((a, b) => rateOf(a) - rateOf(b));
  const hulls = summary.metrics.find(({ about }) => about.key === metric.key)?.hulls ?? [];
  const onHull = hulls.flat().map((place) => summary.encodes[place]);
  const groups = [...new Set(summary.encodes.map(groupOf))];
  const legend = [];
  const dots = [];
  const plot = points.length ? new RatePlot(points, metric, byId("rate-plot").clientWidth) : null;
  for (const [number, group] of groups.entries()) {
    const members = points.filter((point) => groupOf(point) === group);
    if (!members.length) continue;
    const hull = onHull.filter((point) => members.includes(point));
    plot?.addLines(members, hull, number);
    dots.push(...members.filter((point) => shown.includes(point)));
    const line = shape("path", { d: "M0 5h32", ...hullStyleOf(number) });
    const sample = shape("svg", { width: 38, height: 10 }, line);
    if (group) legend.push(element("span", {}, sample, group));
  }
  plot?.addPoints(dots, onHull);
  byId("rate-plot").replaceChildren(
    plot?.picture ?? element("p", { class: "hint" }, "No score to draw here"),
  );
  byId("rate-groups").replaceChildren(...legend);
  byId("rate-key").textContent = metric.key;
  byId("rate-meaning").textContent = explain(metric);
  byId("rate-point").textContent = "";
}

/**
 * @param {string} id of the table's place
 * @param {string} name
 * @param {Summary["bdRates"]} rates of one reference
 */
function showBdRates(id, name, rates) {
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
  const heading = `${name} against ${rates[0]?.anchor}`;
  byId(id).replaceChildren(
    ...(rates.length ? [table(`${name}s`, [heading], keys, [element("tbody", {}, ...rows)])] : []),
  );
}

/**
 * @param {Summary} summary
 * @param {string[]} names the encodes' short ones
 * @param {View | null} view
 */
function showSummary(summary, names, view) {
  summary.encodes.forEach((encode, index) => Object.assign(encode, { index, name: names[index] }));
  const scored = summary.encodes.filter(({ status }) => status === "passed" || status === "missed");
  if (scored.length < (view ? 2 : 1)) return;
  const metrics = listMetrics(
    summary.metrics.map(({ about }) => about),
    (key) => scored.map(({ scores }) => scores[key]),
  );
  const logs = new Map(view?.logs.map((log) => [summary.encodes[log.index], log]));
  const isShown = (/** @type {Encode} */ encode) =>
    !logs.has(encode) || view?.isDrawn(logs.get(encode));

  const ratesOf = (/** @type {string | null | undefined} */ name) =>
    summary.bdRates.filter((rate) => rate.reference === name);
  const chosen = () => scored.filter((encode) => encode.reference === reference.value);
  const plot = () => {
    if (metric.value) showRatePlot(summary, chosen(), chosen().filter(isShown), metric.value);
  };
  const update = () => {
    const shown = chosen().filter(isShown);
    plot();
    showBdRates("bd-rates", "BD-rate", ratesOf(reference.value));
    const headlines = metrics.filter((other) => other.isHeadline || other === metric.value);
    showDifferences(shown, base.offer(shown), headlines);
  };
  const references = [...new Set(scored.map((encode) => encode.reference))];
  const referenceNames = new Map(shortNames(references).map((name, i) => [references[i], name]));
  const nameOf = (/** @type {string} */ file) => referenceNames.get(file) ?? file;
  const reference = new Choice("rate-reference", nameOf, update);
  const metric = new Choice("rate-metric", (/** @type {Metric} */ { key }) => key, update);
  const base = new Choice("difference-base", (/** @type {Encode} */ { name }) => name, update);
  reference.offer(references);
  byId("rate-reference-label").hidden = references.length < 2;
  metric.offer(
    metrics,
    metrics.find(({ key }) => key === summary.firstKey),
  );

  if (references.length > 1) showBdRates("mean-bd-rates", "Mean BD-rate", ratesOf(null));
  byId("bd-help").hidden = !summary.bdRates.length;
  showSection("rates");
  showSection("differences");
  view?.on("encodes", update);
  // A phone's height changes as it scrolls, and that must not take the focus from a point.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) plot();
    width = innerWidth;
  });
  onPrintLayout(plot);
  update();
}
