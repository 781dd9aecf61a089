// SPDX-License-Identifier: LGPL-2.1-or-later
// The list of worst moments, and the frame that was picked on a chart.

/**
 * Where the browser refuses the clipboard, the command is left selected.
 * @param {HTMLElement} command
 * @param {HTMLElement} button
 */
async function copyCommand(command, button) {
  try {
    await navigator.clipboard.writeText(command.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(command);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

/**
 * A <select> that keeps its choice when it is offered new ones.
 * @template T
 */
class Choice {
  /** @type {T[]} */
  #items = [];

  /**
   * @param {string} id
   * @param {(item: T) => string} nameOf
   * @param {() => void} onChange
   */
  constructor(id, nameOf, onChange) {
    this.select = /** @type {HTMLSelectElement} */ (byId(id));
    this.nameOf = nameOf;
    this.select.addEventListener("change", onChange);
  }

  /** @returns {T | undefined} */
  get value() {
    return this.#items[this.select.selectedIndex];
  }

  /** @param {T[]} items */
  offer(items) {
    const kept = items.findIndex((item) => item === this.value);
    this.#items = items;
    this.select.replaceChildren(...items.map((item) => element("option", {}, this.nameOf(item))));
    this.select.selectedIndex = Math.max(kept, 0);
    return this.value;
  }
}

class Moments {
  /** @type {Frame | null} */
  #picked = null;

  /**
   * @param {View} view
   * @param {Metric[]} metrics
   * @param {(frame: Frame, metric: Metric) => void} reveal shows a frame on its chart
   */
  constructor(view, metrics, reveal) {
    this.view = view;
    this.metrics = metrics;
    this.reveal = reveal;
    const update = () => this.#update();
    this.log = new Choice("worst-log", (/** @type {Log} */ log) => log.label, update);
    this.metric = new Choice("worst-metric", (/** @type {Metric} */ { key }) => key, update);
    this.method = new Choice("worst-method", (/** @type {Method} */ m) => METHODS[m].name, update);
    this.log.offer(view.logs);
    view.on("pick", () => {
      this.#picked = view.cursor;
      this.#showPicked();
    });
    this.#update();
  }

  #update() {
    const log = /** @type {Log} */ (this.log.value);
    const metric = this.metric.offer(this.metrics.filter((m) => m.sense && log.series.has(m.key)));
    const method = /** @type {Method} */ (this.method.offer(methodsFor(log)));
    byId("method-help").textContent =
      `Each command saves the scored pair as two PNG files. ${METHODS[method].help}`;
    byId("placeholder-help").hidden = Boolean(log.data.distorted && log.data.reference);

    const frames = (metric ? findWorstMoments(log, metric) : []).map((row) => ({ log, row }));
    const items = frames.map((frame, rank) => this.#item(String(rank + 1), frame));
    byId("moments").replaceChildren(...items);
    byId("no-moments").hidden = items.length > 0;
    this.#showPicked();
    this.view.marks = { key: metric?.key ?? "", frames };
    this.view.emit("draw");
  }

  /** In the chosen encode, whichever line the cursor was on. */
  #showPicked() {
    const log = /** @type {Log} */ (this.log.value);
    const row = this.#picked && this.view.nearestRow(log, this.view.positionOf(this.#picked));
    byId("picked").replaceChildren(...(row === null ? [] : [this.#item("Picked", { log, row })]));
    byId("to-picked").textContent = row === null ? "" : `Extract frame ${log.frames[row]} ↓`;
  }

  /**
   * @param {string} rank
   * @param {Frame} frame
   */
  #item(rank, frame) {
    const { log, row } = frame;
    const metric = this.metric.value ?? this.metrics.find(({ key }) => log.series.has(key));
    const { key, size } = /** @type {Metric} */ (metric);
    const where = log.describeFrame(row);
    const prefix = this.view.logs.length > 1 ? `encode${log.index + 1}-` : "";
    const parts = extractCommand(frame, /** @type {Method} */ (this.method.value), prefix);
    const command = element("code", { class: "command", tabindex: "0" }, ...parts);
    const copy = element("button", { class: "copy", title: "Copy the command" }, "Copy");
    const show = element("button", { class: "show", "aria-label": `Show ${where}` }, "Show");
    copy.addEventListener("click", () => copyCommand(command, copy));
    show.addEventListener("click", () => this.reveal(frame, /** @type {Metric} */ (metric)));
    return element(
      "li",
      {},
      element("span", { class: "rank" }, rank),
      element("b", { class: "score" }, formatScore(log.scores(key)[row], size)),
      element("span", { class: "where" }, where),
      command,
      element("span", { class: "actions" }, copy, show),
    );
  }
}
