// SPDX-License-Identifier: LGPL-2.1-or-later
// A metric's card: its heading, its plot, and the cursor with the read-out.

const SENSE_WORDS = { 1: "higher is better", 0: "", "-1": "lower is better" };

class Chart {
  #cursor = element("div", { class: "cursor", hidden: "" });
  #selection = element("div", { class: "selection" });
  #readout = element("div", { class: "readout", role: "status", hidden: "" });
  #summary = element("div", { class: "summary" });
  #isOnScreen = false;
  #isStale = true;

  /**
   * @param {View} view
   * @param {Metric} metric
   */
  constructor(view, metric) {
    this.view = view;
    this.metric = metric;
    this.plot = new Plot(view, metric);
    this.area = element("div", {
      class: "plot",
      tabindex: "0",
      role: "application",
      "aria-label": `Chart of ${metric.key}`,
      "aria-describedby": "chart-help",
    });
    this.area.append(this.plot.canvas, this.#selection, this.#cursor, this.#readout);
    const heading = element("h3", {}, metric.key);
    const sense = element("span", { class: "hint" }, SENSE_WORDS[metric.sense]);
    const caption = element("figcaption", {}, heading, sense, this.#summary);
    this.figure = element("figure", {}, caption, this.area);
    this.#showMeans();
    this.#listen();
  }

  #listen() {
    const invalidate = () => {
      this.#isStale = true;
      requestAnimationFrame(() => this.#isOnScreen && this.#refresh());
    };
    const onScroll = (/** @type {IntersectionObserverEntry[]} */ entries) => {
      this.#isOnScreen = entries[entries.length - 1].isIntersecting;
      if (this.#isOnScreen) this.#refresh();
    };
    new IntersectionObserver(onScroll, { rootMargin: "300px" }).observe(this.area);
    new ResizeObserver(invalidate).observe(this.area);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", invalidate);
    addEventListener("beforeprint", () => this.#refresh());
    this.view.on("draw", invalidate);
    this.view.on("cursor", () => this.#isOnScreen && this.#showCursor());
    listenToPointer(this);
    listenToKeys(this);
  }

  #refresh() {
    if (this.#isStale && this.area.clientWidth) {
      this.#isStale = false;
      this.plot.paint();
    }
    this.#showCursor();
  }

  /**
   * The scores beside the heading.
   * @param {string} name
   * @param {(log: Log) => string} scoreOf
   */
  #showSummary(name, scoreOf) {
    const logs = this.view.drawnLogs(this.metric.key);
    this.#summary.replaceChildren(
      element("span", { class: "hint" }, name),
      ...logs.map((log) => element("span", { title: log.label }, log.swatch(), scoreOf(log))),
    );
  }

  #showMeans() {
    const { key, size } = this.metric;
    this.#showSummary("mean", (log) => formatScore(log.series.get(key)?.pooled.mean, size));
  }

  /** The cursor's position, or null. */
  cursorInView() {
    const { view } = this;
    const x = view.cursor ? view.positionOf(view.cursor) : NaN;
    return x >= view.from - view.step / 100 && x <= view.to + view.step / 100 ? x : null;
  }

  /**
   * @param {Log} log
   * @param {number} x
   */
  #scoreAt(log, x) {
    const xs = this.view.positions(log);
    const row = this.view.nearestRow(log, x);
    const reach = 0.75 * meanStep(xs);
    const isCovered = x >= xs[0] - reach && x <= xs[xs.length - 1] + reach;
    return formatScore(isCovered ? log.scores(this.metric.key)[row] : NaN, this.metric.size);
  }

  /** Only the chart in use has the read-out, which hides some of its lines. */
  #showCursor() {
    const { view, plot } = this;
    const x = this.cursorInView();
    this.#cursor.hidden = x === null;
    this.#readout.hidden = x === null || view.cursorKey !== this.metric.key;
    if (x === null || !view.cursor || !this.#readout.hidden) this.#showMeans();
    else this.#showSummary("here", (log) => this.#scoreAt(log, x));
    if (x === null || !view.cursor) return;

    const line = (/** @type {Log} */ log) =>
      element("div", {}, log.swatch(), log.label, element("b", {}, this.#scoreAt(log, x)));
    this.#readout.replaceChildren(
      element("div", { class: "where" }, view.cursor.log.describeFrame(view.cursor.row)),
      ...view.drawnLogs(this.metric.key).map(line),
    );
    const pixel = plot.toPixel(x);
    const width = this.#readout.offsetWidth;
    const left = pixel < plot.width / 2 ? pixel + 14 : pixel - 14 - width;
    this.#cursor.style.left = `${pixel}px`;
    this.#readout.style.left = `${clamp(left, 0, plot.width - width)}px`;
  }

  /**
   * @param {number} from a pixel
   * @param {number} to
   */
  showSelection(from, to) {
    this.#selection.style.left = `${Math.min(from, to)}px`;
    this.#selection.style.width = `${Math.abs(to - from)}px`;
  }

  /**
   * Where many frames share the pixel, the cursor takes the worst: that is what the eye aims at.
   * @param {number} pixel
   */
  pointAt(pixel) {
    const { view, plot, metric } = this;
    const [from, x, to] = [-1.5, 0, 1.5].map((offset) => plot.toPosition(pixel + offset));
    /** @type {Frame | null} */
    let found = null;
    let worst = Infinity;
    const distance = (/** @type {Frame} */ frame) => Math.abs(view.positionOf(frame) - x);
    for (const log of view.drawnLogs(metric.key)) {
      const [xs, scores] = [view.positions(log), log.scores(metric.key)];
      const nearest = { log, row: view.nearestRow(log, x) };
      if (!found || (worst === Infinity && distance(nearest) < distance(found))) found = nearest;
      for (let row = firstRowFrom(xs, from); xs[row] <= to; row++) {
        const quality = (metric.sense || -1) * scores[row];
        if (quality < worst) [found, worst] = [{ log, row }, quality];
      }
    }
    view.setCursor(found, metric.key);
  }

  /** @param {number} direction 1 or -1 */
  stepCursor(direction) {
    const { view } = this;
    const logs = view.drawnLogs(this.metric.key);
    const log = logs.find((log) => log === view.cursor?.log) ?? logs[0];
    if (!log) return;
    const x = this.cursorInView();
    const next =
      x === null
        ? view.nearestRow(log, direction > 0 ? view.from : view.to)
        : view.nearestRow(log, x) + direction;
    const frame = { log, row: clamp(next, 0, log.data.count - 1) };
    view.setCursor(frame, this.metric.key);
    if (this.cursorInView() === null) view.showAround(view.positionOf(frame), view.span);
  }
}
