// SPDX-License-Identifier: LGPL-2.1-or-later
// What all charts share: the range in view, the cursor, the picked frame, and the encodes in use.

const FEWEST_STEPS_IN_VIEW = 8;
/** In pixels. A hand that rests on the mouse moves it less. */
const LEAST_DELIBERATE_MOVE = 16;

/** @typedef {{log: Log, row: number}} Frame */
/** @typedef {{frame: Frame, key: string}} Pick */
/** @typedef {"draw" | "cursor" | "pick" | "encodes"} ViewEvent */

/** A position, `x`, is a time if every log has times, and otherwise a frame number. */
class View {
  #events = new EventTarget();
  /** @type {Set<Log>} */
  #hidden = new Set();
  /** @type {Frame | null} */
  cursor = null;
  cursorKey = "";
  /** @type {MouseEvent | null} */
  #heldAt = null;
  /** @type {Pick | null} */
  picked = null;
  /** If there is one, charts show each encode's difference from it. @type {Log | null} */
  base = null;
  /** @type {Map<Float64Array, Float64Array>} */
  #differences = new Map();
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

  /**
   * The row of the frame that is shown at a position, or -1 if the log has not scored that.
   * @param {Log} log
   * @param {number} x
   */
  rowAt(log, x) {
    const xs = this.positions(log);
    const row = this.nearestRow(log, x);
    const beside = row + (x < xs[row] ? -1 : 1);
    const frameStep =
      (xs[beside] - xs[row]) / (log.frames[beside] - log.frames[row]) ||
      meanStep(xs) / meanStep(log.frames) ||
      this.step;
    return Math.abs(xs[row] - x) <= 0.55 * frameStep ? row : -1;
  }

  /**
   * What a chart draws for each row.
   * @param {Log} log
   * @param {string} key
   */
  values(log, key) {
    const { base } = this;
    const scores = log.scores(key);
    if (!base) return scores;
    const [xs, theirs] = [this.positions(log), base.series.has(key) ? base.scores(key) : []];
    const differences =
      this.#differences.get(scores) ??
      scores.map((score, row) => score - theirs[this.rowAt(base, xs[row])]);
    this.#differences.set(scores, differences);
    return differences;
  }

  /** @param {Log | null} base */
  setBase(base) {
    this.base = base;
    this.#differences.clear();
    this.emit("draw");
  }

  /** @param {Log | undefined} log */
  isDrawn(log) {
    return Boolean(log && !this.#hidden.has(log));
  }

  /** @param {string} key */
  drawnLogs(key) {
    return this.logs.filter((log) => this.isDrawn(log) && log.series.has(key));
  }

  /**
   * @param {Log} log
   * @param {boolean} drawn
   */
  setDrawn(log, drawn) {
    if (drawn) this.#hidden.delete(log);
    else this.#hidden.add(log);
    if (this.isDrawn(this.picked?.frame.log)) this.restCursor();
    else this.setPicked(null);
    this.emit("encodes");
    this.emit("draw");
  }

  /** @param {Pick | null} pick */
  setPicked(pick) {
    this.picked = pick;
    this.restCursor();
    this.emit("pick");
  }

  pickAtCursor() {
    this.setPicked(this.cursor && { frame: this.cursor, key: this.cursorKey });
  }

  /** Where no pointer leads it, the cursor is on the picked frame. */
  restCursor() {
    this.setCursor(this.picked?.frame ?? null, this.picked?.key);
  }

  /** The pick stays, and each chart's heading then has its scores. */
  closeReadout() {
    this.setCursor(this.picked?.frame ?? null);
  }

  /** For when a chart scrolls under the pointer. @param {MouseEvent} event */
  holdCursor(event) {
    this.#heldAt = event;
  }

  /** Ends the hold once the pointer has really moved. @param {MouseEvent} event */
  isCursorHeld({ clientX, clientY }) {
    const at = this.#heldAt;
    if (at && Math.hypot(clientX - at.clientX, clientY - at.clientY) >= LEAST_DELIBERATE_MOVE)
      this.#heldAt = null;
    return this.#heldAt !== null;
  }

  /**
   * A frame's position, or null if it is out of view.
   * @param {Frame | null | undefined} frame
   */
  positionInView(frame) {
    const x = frame ? this.positionOf(frame) : NaN;
    return x >= this.from - this.step / 100 && x <= this.to + this.step / 100 ? x : null;
  }

  /**
   * @param {Frame | null} frame
   * @param {string} key of the chart that has the read-out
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

  /** On the picked frame, else on the cursor. @param {number} factor */
  zoomOnFocus(factor) {
    this.zoom(
      factor,
      this.positionInView(this.picked?.frame) ?? this.positionInView(this.cursor) ?? undefined,
    );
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
