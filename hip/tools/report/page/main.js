// SPDX-License-Identifier: LGPL-2.1-or-later
// Fills in the page.

const STEPS_AROUND_A_MOMENT = 120;

/** @param {Log} log */
function showProblems({ label, data }) {
  const cut = "The last line is cut off: the run was stopped, or was still going.";
  const problems = [...data.errors, ...(data.lastLineCut ? [cut] : [])];
  if (!problems.length) return;
  const verdict = data.errors.length ? "did not pass" : "is incomplete";
  const heading = element("strong", {}, `${label} ${verdict}`);
  const lines = problems.map((problem) => element("div", {}, problem));
  byId("problems").append(element("div", { class: "problem" }, heading, ...lines));
}

/** @param {Log} log */
function showDoubts({ label, data }) {
  const doubts = data.warnings.filter(({ code }) => code !== "advice");
  if (!doubts.length) return;
  const heading = element("strong", {}, `The scores of ${label} are in doubt`);
  const lines = doubts.map(({ code, text }) => element("div", {}, element("b", {}, code), `: ${text}`));
  byId("problems").append(element("div", { class: "problem doubt" }, heading, ...lines));
}

/** The rungs of a ladder mostly share their advice, so each is shown once. @param {Log[]} logs */
function showAdvice(logs) {
  const has = (/** @type {Log} */ log, /** @type {string} */ text) =>
    log.data.warnings.some((warning) => warning.text === text);
  const advice = logs.flatMap((log) => log.data.warnings.filter(({ code }) => code === "advice"));
  for (const text of new Set(advice.map((warning) => warning.text))) {
    const owners = logs.filter((log) => has(log, text)).map((log) => log.label);
    const about = owners.length < logs.length ? ` on ${owners.join(", ")}` : "";
    byId("problems").append(element("p", { class: "advice" }, `Advice${about}: ${text}`));
  }
}

/** @param {Log} log */
function showSource(log) {
  const { count, unscoredFrames, alignOffset, version, backend, device } = log.data;
  const facts = [
    formatCount(count, "scored frame"),
    unscoredFrames ? formatCount(unscoredFrames, "unscored frame") : "",
    alignOffset === null ? "" : `aligned with offset ${alignOffset}`,
    version && `${backend ? "vmaf_hip" : "libvmaf"} ${version}`,
    backend && `${backend} on ${device}`,
  ];
  const text = `${log.label}: ${facts.filter(Boolean).join(" · ")}`;
  byId("sources").append(element("li", {}, log.swatch(), text));
}

function main() {
  const logs = /** @type {LogData[]} */ (JSON.parse(byId("logs").textContent ?? "")).map(
    (data, index) => new Log(data, index),
  );
  const view = new View(logs);
  const metrics = listMetrics(logs);
  const headlines = metrics.filter((metric) => metric.isHeadline);
  const details = metrics.filter((metric) => !metric.isHeadline);

  const charts = new Map(metrics.map((metric) => [metric, new Chart(view, metric)]));
  const chartOf = (/** @type {Metric} */ metric) => /** @type {Chart} */ (charts.get(metric));
  byId("charts").append(...headlines.map((metric) => chartOf(metric).figure));
  const figures = details.map((metric) => chartOf(metric).figure);
  fillDetails("more-charts", details.length, figures);

  new Moments(view, metrics, (frame, metric) => {
    const { figure, area } = chartOf(metric);
    if (!metric.isHeadline) byId("more-charts").setAttribute("open", "");
    const span = Math.min(STEPS_AROUND_A_MOMENT * view.step, (view.last - view.first) / 3);
    view.showAround(view.positionOf(frame), span);
    view.setCursor(frame, metric.key);
    figure.scrollIntoView();
    area.focus({ preventScroll: true });
  });
  showLegend(view);
  showZoomControls(view);
  showPooled(logs, headlines, details);
  logs.forEach(showProblems);
  logs.forEach(showDoubts);
  showAdvice(logs);
  logs.forEach(showSource);
}

main();
