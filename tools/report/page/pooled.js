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
  const nameClass = (/** @type {number} */ i) =>
    i < nameHeadings.length - 1 ? "name metric" : "name";
  const headings = element(
    "tr",
    {},
    ...nameHeadings.map((heading, i) =>
      element("th", { scope: "col", class: nameClass(i) }, heading),
    ),
    ...numberHeadings.map((heading) => element("th", { scope: "col" }, heading)),
  );
  const frame = { class: "table-frame", tabindex: "0", role: "region", "aria-label": name };
  return element("div", frame, element("table", {}, element("thead", {}, headings), ...bodies));
}

/** @param {Log} log */
function encodeCell(log) {
  return element("td", { class: "name", title: log.label }, log.swatch(), log.name);
}

/**
 * A row for each encode. The best value of each column is bold.
 * @param {Log[]} logs those that have the metric
 * @param {Metric} metric
 * @param {boolean} showsGaps
 */
function pooledRows(logs, metric, showsGaps) {
  const { key, sense, size } = metric;
  const series = logs.map((log) => /** @type {Series} */ (log.series.get(key)));
  const rows = logs.map((log) => element("tr", {}, encodeCell(log)));
  for (const pool of Object.keys(POOL_HEADINGS)) {
    const qualities = series.map(({ pooled }) => sense * (pooled[pool] ?? NaN));
    for (const [i, quality] of qualities.entries()) {
      const isBest = rows.length > 1 && qualities.every((other, j) => j === i || other < quality);
      const score = formatScore(series[i].pooled[pool], size);
      rows[i].append(element("td", isBest ? { class: "best" } : {}, score));
    }
  }
  if (showsGaps) rows.forEach((row, i) => row.append(element("td", {}, String(series[i].gaps))));
  const span = {
    scope: "rowgroup",
    class: "name metric",
    rowspan: String(rows.length),
    title: explain(metric),
  };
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
 * @param {View} view
 * @param {Metric[]} headlines
 * @param {Metric[]} details
 */
function showPooled(view, headlines, details) {
  const update = () => {
    const logs = view.logs.filter((log) => view.isDrawn(log));
    const hasGaps = logs.some((log) => log.data.series.some((series) => series.gaps));
    const headings = [...Object.values(POOL_HEADINGS), ...(hasGaps ? ["Gaps"] : [])];
    const inUse = (/** @type {Metric[]} */ metrics) =>
      metrics.filter(({ key }) => view.drawnLogs(key).length);
    const pooledTable = (/** @type {Metric[]} */ metrics) => {
      const bodies = inUse(metrics).map((metric) =>
        pooledRows(view.drawnLogs(metric.key), metric, hasGaps),
      );
      return table("Pooled scores", ["Metric", "Encode"], headings, bodies);
    };
    byId("pooled-tables").replaceChildren(pooledTable(headlines), ...aggregateTable(logs));
    byId("best-help").hidden = logs.length < 2;
    byId("gap-help").hidden = !hasGaps;
    fillDetails("more-pooled", inUse(details).length, [pooledTable(details)]);
  };
  view.on("encodes", update);
  update();
}
