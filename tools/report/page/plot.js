// SPDX-License-Identifier: LGPL-2.1-or-later
// Paints one metric on a canvas. Lengths are in CSS pixels.

const MARGIN = { left: 58, right: 16, top: 10, bottom: 24 };
const MARK_RADIUS = 8;
const EVENT_FLAG = { width: 5, height: 7 };
const NARROWEST_PARTED_SEGMENT = 8;

/**
 * A frame, or all the frames of a pixel column. With only gaps, `low` is above `high`.
 * @typedef {{pixel: number, low: number, high: number, mean: number}} Column
 */

/** @typedef {{left: number, right: number, score: number | null}} Bar a segment, in pixels */

/**
 * Keeps the extremes of each pixel column, so that a dip of one frame shows at any zoom.
 * @param {Float64Array} xs
 * @param {Float64Array} scores
 * @param {View} view
 * @param {(x: number) => number} toPixel
 * @param {number} width
 */
function decimate(xs, scores, view, toPixel, width) {
  // One more frame on either side takes the line to the edge.
  const start = Math.max(firstRowFrom(xs, view.from) - 1, 0);
  const end = Math.min(firstRowFrom(xs, view.to) + 1, xs.length);
  const isDense = end - start > 2 * width;
  /** @type {Column[]} */
  const columns = [];
  for (let row = start; row < end;) {
    const pixel = isDense ? Math.floor(toPixel(xs[row])) : toPixel(xs[row]);
    let [low, high, sum, count] = [Infinity, -Infinity, 0, 0];
    do {
      const score = scores[row++];
      if (Number.isNaN(score)) continue;
      low = Math.min(low, score);
      high = Math.max(high, score);
      sum += score;
      count++;
    } while (isDense && row < end && toPixel(xs[row]) < pixel + 1);
    columns.push({ pixel, low, high, mean: sum / count });
  }
  return columns;
}

class Plot {
  width = 0;
  height = 0;
  low = 0;
  high = 1;

  /**
   * @param {View} view
   * @param {Metric} metric
   */
  constructor(view, metric) {
    this.view = view;
    this.metric = metric;
    this.canvas = element("canvas");
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  }

  get innerWidth() {
    return Math.max(this.width - MARGIN.left - MARGIN.right, 1);
  }

  get innerHeight() {
    return this.height - MARGIN.top - MARGIN.bottom;
  }

  /** @param {number} x */
  toPixel(x) {
    return MARGIN.left + ((x - this.view.from) / this.view.span) * this.innerWidth;
  }

  /** @param {number} pixel */
  toPosition(pixel) {
    return this.view.from + ((pixel - MARGIN.left) / this.innerWidth) * this.view.span;
  }

  /** @param {number} score */
  toHeight(score) {
    return MARGIN.top + ((this.high - score) / (this.high - this.low)) * this.innerHeight;
  }

  paint() {
    const { view, pen } = this;
    this.#clear();
    const logs = view.drawnLogs(this.metric.key);
    const toPixel = this.toPixel.bind(this);
    const lines = logs.map((log) =>
      decimate(
        view.positions(log),
        view.values(log, this.metric.key),
        view,
        toPixel,
        this.innerWidth,
      ),
    );
    const bars = logs.map((log) => this.#segmentsInView(log));
    const levels = bars.flat().flatMap(({ score }) => (score === null ? [] : [score]));
    this.#paintPositionAxis();
    if (!this.#fit([...lines.flat(), ...levels.map((low) => ({ low, high: low }))])) {
      pen.fillText("No score to draw here", this.width / 2, this.height / 2);
      return;
    }
    this.#paintScoreAxis();
    pen.save();
    pen.beginPath();
    pen.rect(MARGIN.left - 3, 0, this.innerWidth + 6, this.height);
    pen.clip();
    this.#paintBoundaries(bars.flat());
    logs.forEach((log, i) => this.#paintSegments(log, bars[i]));
    logs.forEach((log) => this.#paintEvents(log));
    logs.forEach((log, i) => this.#paintExtremes(log, lines[i]));
    logs.forEach((log, i) => this.#paintLine(log, lines[i]));
    pen.restore();
    if (view.marks.key === this.metric.key) this.#paintMarks(logs);
  }

  #clear() {
    const { canvas, pen } = this;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
  }

  /**
   * Fits the score axis to what is in view. False if that is nothing.
   * @param {{low: number, high: number}[]} columns
   */
  #fit(columns) {
    const low = columns.reduce((least, column) => Math.min(least, column.low), Infinity);
    const high = columns.reduce((most, column) => Math.max(most, column.high), -Infinity);
    const room = (high - low) * 0.06 || Math.abs(high) * 0.01 || 1;
    const roomForMarks = this.view.marks.key === this.metric.key ? 2.5 * room : 0;
    this.low = low - room - (this.metric.sense > 0 ? roomForMarks : 0);
    this.high = high + room + (this.metric.sense < 0 ? roomForMarks : 0);
    return low <= high && Number.isFinite(this.high - this.low);
  }

  #paintPositionAxis() {
    const { view, pen } = this;
    const least = (view.span * 90) / this.innerWidth;
    const step = view.byTime ? roundTimeStep(least) : Math.max(roundStep(least), 1);
    const [grid, muted] = ["grid", "muted"].map(themeColour);
    pen.textAlign = "center";
    for (const x of multiplesOf(step, view.from, view.to)) {
      const label = view.byTime ? formatTime(x, decimalsOf(step)) : String(x);
      const pixel = Math.round(this.toPixel(x));
      const rightmost = this.width - 4 - pen.measureText(label).width / 2;
      pen.fillStyle = grid;
      pen.fillRect(pixel, MARGIN.top, 1, this.innerHeight);
      pen.fillStyle = muted;
      pen.fillText(label, Math.min(pixel, rightmost), this.height - MARGIN.bottom / 2);
    }
    pen.fillStyle = muted;
  }

  #paintScoreAxis() {
    const { pen } = this;
    const step = roundStep(((this.high - this.low) * 22) / this.innerHeight);
    const [grid, muted] = ["grid", "muted"].map(themeColour);
    pen.textAlign = "right";
    for (const score of multiplesOf(step, this.low, this.high)) {
      const y = Math.round(this.toHeight(score));
      pen.fillStyle = grid;
      pen.fillRect(MARGIN.left, y, this.innerWidth, 1);
      pen.fillStyle = muted;
      pen.fillText(score.toFixed(decimalsOf(step)), MARGIN.left - 8, y, MARGIN.left - 10);
    }
  }

  /**
   * Differences have no pooled scores.
   * @param {Log} log
   * @returns {Bar[]}
   */
  #segmentsInView(log) {
    const { view } = this;
    const xs = view.positions(log);
    const endOf = (/** @type {number} */ last) => xs[last + 1] ?? xs[last] + view.step;
    return log.segments
      .filter(({ first, last }) => endOf(last) > view.from && xs[first] <= view.to)
      .map(({ first, last, scores: { [this.metric.key]: score } }) => ({
        left: this.toPixel(xs[first]),
        right: this.toPixel(endOf(last)),
        score: typeof score === "number" && !view.base ? score : null,
      }));
  }

  /** Narrow segments get none, as they would fill the chart. @param {Bar[]} bars */
  #paintBoundaries(bars) {
    const { pen } = this;
    const parted = bars.filter(({ left, right }) => right - left >= NARROWEST_PARTED_SEGMENT);
    const ends = parted.flatMap(({ left, right }) => [left, right].map(Math.round));
    pen.beginPath();
    for (const pixel of new Set(ends)) {
      if (pixel <= MARGIN.left || pixel >= MARGIN.left + this.innerWidth) continue;
      pen.moveTo(pixel + 0.5, MARGIN.top);
      pen.lineTo(pixel + 0.5, MARGIN.top + this.innerHeight);
    }
    pen.strokeStyle = themeColour("muted");
    pen.setLineDash([2, 4]);
    pen.stroke();
  }

  /**
   * @param {Log} log
   * @param {Bar[]} bars
   */
  #paintSegments(log, bars) {
    const { pen } = this;
    pen.beginPath();
    for (const { left, right, score } of bars)
      if (score !== null) pen.rect(left, this.toHeight(score) - 3, right - left, 6);
    pen.fillStyle = themeColour(log.colourName);
    pen.globalAlpha = 0.35;
    pen.fill();
    pen.globalAlpha = 1;
  }

  /**
   * A flag above the chart, as long as the drop or the freeze, and a shade below it.
   * @param {Log} log
   */
  #paintEvents(log) {
    const { pen } = this;
    const xs = this.view.positions(log);
    pen.fillStyle = themeColour(log.colourName);
    for (const { first, last } of log.events) {
      const left = this.toPixel(xs[first]) - EVENT_FLAG.width / 2;
      const width = this.toPixel(xs[last]) + EVENT_FLAG.width / 2 - left;
      pen.globalAlpha = 0.12;
      pen.fillRect(left, MARGIN.top, width, this.innerHeight);
      pen.globalAlpha = 1;
      pen.fillRect(left, MARGIN.top - EVENT_FLAG.height, width, EVENT_FLAG.height);
    }
  }

  /**
   * A pale band, through which the other encodes still show.
   * @param {Log} log
   * @param {Column[]} columns
   */
  #paintExtremes(log, columns) {
    const { pen } = this;
    pen.fillStyle = themeColour(log.colourName);
    for (const [i, { pixel, low, high }] of columns.entries()) {
      if (low >= high) continue;
      const [top, bottom] = [this.toHeight(high), this.toHeight(low)];
      const beside = columns[i - 1] ?? columns[i + 1] ?? columns[i];
      const jut = Math.max(this.toHeight(beside.high) - top, bottom - this.toHeight(beside.low));
      // A lone spike is one pixel wide, and would be missed if it were pale too.
      pen.globalAlpha = jut > this.innerHeight / 6 ? 0.9 : 0.3;
      pen.fillRect(pixel, top, 1, bottom - top);
    }
    pen.globalAlpha = 1;
  }

  /**
   * @param {Log} log
   * @param {Column[]} columns
   */
  #paintLine(log, columns) {
    const { pen } = this;
    const isGap = (/** @type {number} */ i) => Number.isNaN(columns[i]?.mean ?? NaN);
    const isSparse = columns.length > 1 && columns[1].pixel - columns[0].pixel > 12;
    pen.strokeStyle = pen.fillStyle = themeColour(log.colourName);
    pen.lineWidth = 1.5;
    pen.lineJoin = "bevel";
    pen.setLineDash(log.lineStyle.dashes);
    const [line, dots] = [new Path2D(), new Path2D()];
    for (const [i, { pixel, mean }] of columns.entries()) {
      if (isGap(i)) continue;
      const y = this.toHeight(mean);
      if (isGap(i - 1)) line.moveTo(pixel, y);
      else line.lineTo(pixel, y);
      if (isSparse || (isGap(i - 1) && isGap(i + 1))) {
        dots.moveTo(pixel, y);
        dots.arc(pixel, y, 2.2, 0, 2 * Math.PI);
      }
    }
    pen.stroke(line);
    pen.fill(dots);
  }

  /** @param {Log[]} logs those that are drawn */
  #paintMarks(logs) {
    const { view, pen, metric } = this;
    pen.textAlign = "center";
    pen.lineWidth = 1.5;
    // The worst goes on top.
    for (const [rank, frame] of [...view.marks.frames.entries()].reverse()) {
      const x = view.positionOf(frame);
      if (!logs.includes(frame.log) || x < view.from || x > view.to) continue;
      const score = view.values(frame.log, metric.key)[frame.row];
      const y = this.toHeight(score) + metric.sense * (MARK_RADIUS + 4);
      pen.beginPath();
      pen.arc(this.toPixel(x), y, MARK_RADIUS, 0, 2 * Math.PI);
      pen.fillStyle = themeColour("card");
      pen.fill();
      pen.strokeStyle = themeColour(frame.log.colourName);
      pen.stroke();
      pen.fillStyle = themeColour("text");
      pen.fillText(String(rank + 1), this.toPixel(x), y + 0.5);
    }
  }
}
