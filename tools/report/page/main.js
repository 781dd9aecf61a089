// SPDX-License-Identifier: LGPL-2.1-or-later
// Fills in the page.

const STEPS_AROUND_A_MOMENT = 120;

/** @param {string} id of a <script> element, which may be empty */
function readData(id) {
  return JSON.parse(byId(id).textContent || "null");
}

/** @param {View} view @returns {Setting[]} */
function showLogs(view) {
  const { logs } = view;
  const metrics = listMetrics(
    logs.flatMap((log) => log.data.series.map((series) => series.about)),
    (key) => logs.map((log) => log.series.get(key)?.pooled.max),
  );
  const headlines = metrics.filter((metric) => metric.isHeadline);
  const details = metrics.filter((metric) => !metric.isHeadline);

  const charts = new Map(metrics.map((metric) => [metric, new Chart(view, metric)]));
  const chartOf = (/** @type {Metric} */ metric) => /** @type {Chart} */ (charts.get(metric));
  byId("charts").append(...headlines.map((metric) => chartOf(metric).figure));
  const figures = details.map((metric) => chartOf(metric).figure);
  fillDetails("more-charts", details.length, figures);

  const pictures = readData("pictures-data");
  const pictureList = pictures && new PictureList(view, metrics, pictures);
  new Moments(view, metrics, pictureList, (frame, metric, click) => {
    const { figure, area } = chartOf(metric);
    if (!metric.isHeadline) byId("more-charts").setAttribute("open", "");
    const span = Math.min(STEPS_AROUND_A_MOMENT * view.step, (view.last - view.first) / 3);
    view.showAround(view.positionOf(frame), span);
    view.setPicked({ frame, key: metric.key });
    view.holdCursor(click);
    figure.scrollIntoView();
    area.focus({ preventScroll: true });
  });
  byId("event-help").hidden = !logs.some((log) => log.events.length);
  byId("segment-help").hidden = !logs.some((log) => log.segments.length);
  listenToTapsOutside(view);
  showToolbar(view);
  showPooled(view, headlines, details);
  showUnequalLengths(view);
  logs.forEach(showSource);
  ["over-time", "worst", "pooled"].forEach((id) => showSection(id));
  return [...settingsOfView(view), ...(pictureList ? [pictureList.setting] : [])];
}

function main() {
  const entries = /** @type {(LogData | null)[]} */ (readData("logs"));
  const summary = /** @type {Summary | null} */ (readData("summary"));
  const names = shortNames(entries.map((data, i) => data?.label ?? summary?.encodes[i].file ?? ""));
  const logs = entries.flatMap((data, i) => (data ? [new Log(data, i, names[i])] : []));
  const view = logs.length ? new View(logs) : null;
  showRemarks(logs, summary);
  prepareForPrint();
  const settings = view ? showLogs(view) : [];
  if (summary) showSummary(summary, names, view);
  new Link([...settings, ...settingsOfControls()]);
}

main();
