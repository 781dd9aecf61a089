// SPDX-License-Identifier: LGPL-2.1-or-later
// The tables of pooled scores and of aggregates.

const POOL_HEADINGS = {
  mean: "Mean",
  harmonic_mean: "Harmonic mean",
  min: "Min",
  perc1: "1%",
  perc5: "5%",
  median: "Median",
  perc95: "95%",
  perc99: "99%",
  max: "Max",
};

/**
 * @param {string} name for screen readers
 * @param {string[]} nameHeadings
 * @param {string[]} numberHeadings
 * @param {HTMLElement[]} bodies
 */
function table(name, nameHeadings, numberHeadings, bodies) {
  const headings = element(
    "tr",
    {},
    ...nameHeadings.map((heading) => element("th", { scope: "col", class: "name" }, heading)),
    ...numberHeadings.map((heading) => element("th", { scope: "col" }, heading)),
  );
  const frame = { class: "table-frame", tabindex: "0", role: "region", "aria-label": name };
  return element("div", frame, element("table", {}, element("thead", {}, headings), ...bodies));
}

/** @param {Log} log */
function encodeCell(log) {
  return element("td", { class: "name" }, log.swatch(), log.label);
}

/**
 * A row for each encode. The best value of each column is bold.
 * @param {Log[]} logs
 * @param {Metric} metric
 * @param {boolean} showsGaps
 */
function pooledRows(logs, { key, sense, size }, showsGaps) {
  const having = logs.filter((log) => log.series.has(key));
  const series = having.map((log) => /** @type {Series} */ (log.series.get(key)));
  const rows = having.map((log) => element("tr", {}, encodeCell(log)));
  for (const pool of Object.keys(POOL_HEADINGS)) {
    const qualities = series.map(({ pooled }) => sense * (pooled[pool] ?? NaN));
    for (const [i, quality] of qualities.entries()) {
      const isBest = rows.length > 1 && qualities.every((other, j) => j === i || other < quality);
      const score = formatScore(series[i].pooled[pool], size);
      rows[i].append(element("td", isBest ? { class: "best" } : {}, score));
    }
  }
  if (showsGaps) rows.forEach((row, i) => row.append(element("td", {}, String(series[i].gaps))));
  const span = { scope: "rowgroup", class: "name", rowspan: String(rows.length) };
  rows[0].prepend(element("th", span, key));
  return element("tbody", {}, ...rows);
}

/** @param {Log[]} logs */
function aggregateTable(logs) {
  const byLog = logs.map((log) => new Map(log.data.aggregates));
  const names = [...new Set(byLog.flatMap((aggregates) => [...aggregates.keys()]))];
  if (!names.length) return [];
  const rows = logs.map((log, i) => {
    const values = names.map((name) => byLog[i].get(name));
    const cells = values.map((value) => element("td", {}, formatScore(value, value ?? 0)));
    return element("tr", {}, encodeCell(log), ...cells);
  });
  return [table("Aggregates", ["Aggregates"], names, [element("tbody", {}, ...rows)])];
}

/**
 * @param {Log[]} logs
 * @param {Metric[]} headlines
 * @param {Metric[]} details
 */
function showPooled(logs, headlines, details) {
  const hasGaps = logs.some((log) => log.data.series.some((series) => series.gaps));
  const headings = [...Object.values(POOL_HEADINGS), ...(hasGaps ? ["Gaps"] : [])];
  const pooledTable = (/** @type {Metric[]} */ metrics) => {
    const bodies = metrics.map((metric) => pooledRows(logs, metric, hasGaps));
    return table("Pooled scores", ["Metric", "Encode"], headings, bodies);
  };
  byId("pooled-tables").append(pooledTable(headlines), ...aggregateTable(logs));
  byId("best-help").hidden = logs.length === 1;
  byId("gap-help").hidden = !hasGaps;
  fillDetails("more-pooled", details.length, [pooledTable(details)]);
}
