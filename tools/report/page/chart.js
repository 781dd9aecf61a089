// SPDX-License-Identifier: LGPL-2.1-or-later
// A metric's card: its heading, its plot, and the cursor with the read-out.

/** In pixels, to either side of the pointer. */
const AIM_REACH = 1.5;

class Chart {
  #cursor = element("div", { class: "cursor", hidden: "" });
  #pickMark = element("div", { class: "pick-mark", hidden: "" });
  #badgeHelp = element("p", { class: "hint badge-help", hidden: "" });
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
    this.area.append(
      this.plot.canvas,
      this.#selection,
      this.#pickMark,
      this.#cursor,
      this.#readout,
    );
    const heading = element("h3", {}, metric.key);
    const meaning = element("span", { class: "hint meaning" }, explain(metric));
    const caption = element("figcaption", {}, heading, meaning, this.#summary);
    this.figure = element("figure", {}, caption, this.area, this.#badgeHelp);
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
    onPrintLayout(() => {
      this.#isStale = true;
      this.#refresh();
    });
    this.view.on("draw", invalidate);
    this.view.on("cursor", () => this.#isOnScreen && this.#showCursor());
    this.view.on("draw", () => this.#explainBadges());
    // A browser leaves a chart where it is if any of it shows, even under the toolbar.
    this.area.addEventListener("focus", () => {
      if (this.area.matches(":focus-visible")) this.figure.scrollIntoView({ block: "nearest" });
    });
    listenToPointer(this);
    listenToKeys(this);
  }

  #explainBadges() {
    const { key, frames } = this.view.marks;
    this.#badgeHelp.hidden = key !== this.metric.key || !frames.length;
    if (this.#badgeHelp.hidden) return;
    const link = element("a", { href: "#worst" }, "worst moments");
    this.#badgeHelp.replaceChildren(
      "The numbers mark the ",
      link,
      " of ",
      frames[0].log.swatch(),
      frames[0].log.name,
    );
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

  /** @param {number | null | undefined} value a score, or its difference from the base's */
  #format(value) {
    const { size } = this.metric;
    return this.view.base
      ? formatChange(value ?? NaN, decimalsFor(size))
      : formatScore(value, size);
  }

  #showMeans() {
    const { base } = this.view;
    const meanOf = (/** @type {Log} */ log) => log.series.get(this.metric.key)?.pooled.mean ?? NaN;
    this.#showSummary("mean", (log) => this.#format(meanOf(log) - (base ? meanOf(base) : 0)));
  }

  /**
   * @param {Log} log
   * @param {number} x
   */
  #scoreAt(log, x) {
    return this.#format(this.view.values(log, this.metric.key)[this.view.rowAt(log, x)]);
  }

  #showPick() {
    const x = this.view.positionInView(this.view.picked?.frame);
    this.#pickMark.hidden = x === null;
    if (x !== null) this.#pickMark.style.left = `${this.plot.toPixel(x)}px`;
  }

  /** The frame's segment, and any event whose flag the cursor is on. @param {Frame} frame */
  #remarksAt({ log, row }) {
    const { view, plot, metric } = this;
    const pixelOf = (/** @type {number} */ row) => plot.toPixel(view.positionOf({ log, row }));
    const isFlagged = (/** @type {{first: number, last: number}} */ { first, last }) =>
      Math.max(pixelOf(first) - pixelOf(row), pixelOf(row) - pixelOf(last)) <= EVENT_FLAG.width / 2;
    const remarks = log.events.filter(isFlagged).map(({ text }) => text);
    const index = log.segments.findIndex(({ first, last }) => first <= row && row <= last);
    if (index < 0) return remarks;
    const { first, last, scores } = log.segments[index];
    const score = scores[metric.key];
    const pooled = typeof score === "number" ? `: ${formatScore(score, metric.size)}` : "";
    const frames = `frames ${log.frames[first]} – ${log.frames[last]}`;
    return [`segment ${index + 1}, ${frames}${pooled}`, ...remarks];
  }

  /** @param {MouseEvent} event */
  isOnReadout({ clientX, clientY }) {
    const { left, right, top, bottom } = this.#readout.getBoundingClientRect();
    return left < clientX && clientX < right && top < clientY && clientY < bottom;
  }

  /** Only the chart in use has the read-out, which hides some of its lines. */
  #showCursor() {
    const { view, plot } = this;
    const { cursor } = view;
    const x = view.positionInView(cursor);
    this.#showPick();
    this.#cursor.hidden = x === null;
    this.#readout.hidden = x === null || view.cursorKey !== this.metric.key;
    if (x === null || !this.#readout.hidden) this.#showMeans();
    if (x === null || !cursor) return;
    if (this.#readout.hidden)
      this.#showSummary(`frame ${cursor.log.frames[cursor.row]}`, (log) => this.#scoreAt(log, x));

    const line = (/** @type {Log} */ log) =>
      element(
        "div",
        { class: log === cursor.log ? "line current" : "line" },
        element("span", { class: "label" }, log.swatch(), log.name),
        element("b", {}, this.#scoreAt(log, x)),
      );
    this.#readout.replaceChildren(
      element("div", { class: "where" }, cursor.log.describeFrame(cursor.row)),
      ...view.drawnLogs(this.metric.key).map(line),
      ...this.#remarksAt(cursor).map((text) => element("div", { class: "remark" }, text)),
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
   * A log's frame at a pixel, and how far it is from the pointer. Where many frames share the
   * pixel it is the worst: that is what the eye aims at.
   * @param {Log} log
   * @param {number} pixel
   * @param {number} height
   */
  #aim(log, pixel, height) {
    const { view, plot, metric } = this;
    const [xs, values] = [view.positions(log), view.values(log, metric.key)];
    const [from, x, to] = [-AIM_REACH, 0, AIM_REACH].map((offset) =>
      plot.toPosition(pixel + offset),
    );
    const quality = (/** @type {number} */ row) => (metric.sense || -1) * values[row];
    let worst = view.nearestRow(log, x);
    let best = worst;
    for (let row = firstRowFrom(xs, from); xs[row] <= to; row++) {
      if (quality(row) < quality(worst) || Number.isNaN(values[worst])) worst = row;
      if (quality(row) > quality(best) || Number.isNaN(values[best])) best = row;
    }
    const ends = [worst, best].map((row) => plot.toHeight(values[row]));
    const up = Math.abs(height - clamp(height, Math.min(...ends), Math.max(...ends)));
    const across = Math.abs(plot.toPixel(xs[worst]) - pixel);
    return { frame: { log, row: worst }, across, up: Number.isNaN(up) ? plot.height : up };
  }

  /**
   * Of the encodes that have a frame there, the cursor takes the one whose line is nearest.
   * @param {number} pixel
   * @param {number} height
   */
  pointAt(pixel, height) {
    const { view, metric } = this;
    const aims = view.drawnLogs(metric.key).map((log) => this.#aim(log, pixel, height));
    const reach = Math.min(...aims.map((aim) => aim.across)) + 2 * AIM_REACH;
    const [nearest] = aims.filter((aim) => aim.across <= reach).sort((a, b) => a.up - b.up);
    view.setCursor(nearest?.frame ?? null, metric.key);
  }

  /** @param {number} direction 1 or -1 */
  stepCursor(direction) {
    const { view } = this;
    const logs = view.drawnLogs(this.metric.key);
    const log = logs.find((log) => log === (view.cursor ?? view.marks.frames[0])?.log) ?? logs[0];
    if (!log) return;
    const x = view.positionInView(view.cursor);
    const next =
      x === null
        ? view.nearestRow(log, direction > 0 ? view.from : view.to)
        : view.nearestRow(log, x) + direction;
    const frame = { log, row: clamp(next, 0, log.data.count - 1) };
    view.setCursor(frame, this.metric.key);
    if (view.positionInView(frame) === null) view.showAround(view.positionOf(frame), view.span);
  }

  stepEncode() {
    const { view } = this;
    const { cursor } = view;
    const logs = view.drawnLogs(this.metric.key);
    if (!cursor || !logs.length) return;
    const log = logs[(logs.indexOf(cursor.log) + 1) % logs.length];
    view.setCursor({ log, row: view.nearestRow(log, view.positionOf(cursor)) }, this.metric.key);
  }

  /** The cursor may have come from another chart. */
  pick() {
    const { cursor } = this.view;
    if (cursor?.log.series.has(this.metric.key))
      this.view.setPicked({ frame: cursor, key: this.metric.key });
  }
}
