// SPDX-License-Identifier: LGPL-2.1-or-later
// What all charts share: the range in view, the cursor, and the encodes that are drawn.

const FEWEST_STEPS_IN_VIEW = 8;

/** @typedef {{log: Log, row: number}} Frame */
/** @typedef {"draw" | "cursor" | "pick"} ViewEvent */

/** A position, `x`, is a time if every log has times, and otherwise a frame number. */
class View {
  #events = new EventTarget();
  /** @type {Set<Log>} */
  #hidden = new Set();
  /** @type {Frame | null} */
  cursor = null;
  cursorKey = "";
  /** The worst moments, which their metric's chart numbers. */
  marks = { key: "", frames: /** @type {Frame[]} */ ([]) };

  /** @param {Log[]} logs */
  constructor(logs) {
    this.logs = logs;
    this.byTime = logs.every((log) => log.times);
    const positions = logs.map((log) => this.positions(log));
    this.step = Math.min(...positions.map((xs) => meanStep(xs) || 1));
    const first = Math.min(...positions.map((xs) => xs[0]));
    const last = Math.max(...positions.map((xs) => xs[xs.length - 1]));
    const room = first === last ? this.step : 0;
    this.from = this.first = first - room;
    this.to = this.last = last + room;
  }

  /**
   * @param {ViewEvent} event
   * @param {() => void} listener
   */
  on(event, listener) {
    this.#events.addEventListener(event, listener);
  }

  /** @param {ViewEvent} event */
  emit(event) {
    this.#events.dispatchEvent(new Event(event));
  }

  /** @param {Log} log */
  positions(log) {
    return this.byTime && log.times ? log.times : log.frames;
  }

  /** @param {Frame} frame */
  positionOf({ log, row }) {
    return this.positions(log)[row];
  }

  /**
   * @param {Log} log
   * @param {number} x
   */
  nearestRow(log, x) {
    const xs = this.positions(log);
    const row = Math.min(firstRowFrom(xs, x), xs.length - 1);
    return row && x - xs[row - 1] < xs[row] - x ? row - 1 : row;
  }

  /** @param {string} key */
  drawnLogs(key) {
    return this.logs.filter((log) => !this.#hidden.has(log) && log.series.has(key));
  }

  /**
   * @param {Log} log
   * @param {boolean} drawn
   */
  setDrawn(log, drawn) {
    if (drawn) this.#hidden.delete(log);
    else this.#hidden.add(log);
    this.emit("draw");
  }

  /**
   * @param {Frame | null} frame
   * @param {string} key of the chart that the cursor is on
   */
  setCursor(frame, key = "") {
    this.cursorKey = key;
    this.cursor = frame;
    this.emit("cursor");
  }

  get span() {
    return this.to - this.from;
  }

  /** How far the view can be panned. */
  get slack() {
    const slack = this.last - this.first - this.span;
    return slack > this.step / 100 ? slack : 0;
  }

  /** @param {number} span */
  #allowedSpan(span) {
    return Math.min(Math.max(span, FEWEST_STEPS_IN_VIEW * this.step), this.last - this.first);
  }

  /**
   * @param {number} middle
   * @param {number} span
   */
  showAround(middle, span) {
    const allowed = this.#allowedSpan(span);
    this.from = clamp(middle - allowed / 2, this.first, this.last - allowed);
    this.to = this.from + allowed;
    this.emit("draw");
  }

  showAll() {
    this.showAround(this.first, Infinity);
  }

  /** @param {number} distance */
  pan(distance) {
    this.showAround(this.from + this.span / 2 + distance, this.span);
  }

  /**
   * @param {number} factor below 1 zooms in
   * @param {number} anchor the position that stays in its place
   */
  zoom(factor, anchor = this.from + this.span / 2) {
    const span = this.#allowedSpan(this.span * factor);
    this.showAround(anchor + (0.5 - (anchor - this.from) / this.span) * span, span);
  }
}
