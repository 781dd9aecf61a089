// SPDX-License-Identifier: LGPL-2.1-or-later
// The list of worst moments, and the frame that was picked on a chart.

/**
 * The encode with the worst mean of the first quality that any has.
 * @param {View} view
 * @param {Metric[]} metrics
 */
function worstEncode(view, metrics) {
  const metric = metrics.find(({ key, sense }) => sense && view.drawnLogs(key).length);
  if (!metric) return undefined;
  const quality = (/** @type {Log} */ log) =>
    metric.sense * (log.series.get(metric.key)?.pooled.mean ?? NaN);
  const logs = view.drawnLogs(metric.key).filter((log) => !Number.isNaN(quality(log)));
  return logs.sort((a, b) => quality(a) - quality(b))[0];
}

class Moments {
  /**
   * @param {View} view
   * @param {Metric[]} metrics
   * @param {PictureList | null} pictureList
   * @param {(frame: Frame, metric: Metric, click: MouseEvent) => void} reveal shows a frame on its chart
   */
  constructor(view, metrics, pictureList, reveal) {
    this.view = view;
    this.metrics = metrics;
    this.pictureList = pictureList;
    this.reveal = reveal;
    const update = () => this.#update();
    this.log = new Choice("worst-log", (/** @type {Log} */ log) => log.name, update);
    this.metric = new Choice("worst-metric", (/** @type {Metric} */ { key }) => key, update);
    view.on("pick", () => this.#showPicked());
    view.on("encodes", update);
    this.#update();
  }

  #update() {
    const { view, metrics } = this;
    const log = this.log.offer(
      view.logs.filter((log) => view.isDrawn(log)),
      worstEncode(view, metrics),
    );
    const metric = this.metric.offer(metrics.filter((m) => m.sense && log?.series.has(m.key)));
    byId("placeholder-help").hidden = log?.data.videos.every((video) => video.path) ?? true;

    const frames = [];
    const items = [];
    for (const { row, first, last } of (metric && log?.series.get(metric.key)?.moments) ?? []) {
      const frame = { log: /** @type {Log} */ (log), row };
      const length = element("span", { class: "length" }, frame.log.describeLength(first, last));
      frames.push(frame);
      items.push(this.#item(String(frames.length), frame, /** @type {Metric} */ (metric), length));
    }
    byId("moments").replaceChildren(...items);
    byId("no-moments").hidden = items.length > 0;
    byId("no-moments").textContent = log
      ? "This log has no quality score to rank."
      : "Every encode is hidden.";
    this.#showPicked();
    view.marks = { key: metric?.key ?? "", frames };
    view.emit("draw");
  }

  #showPicked() {
    byId("picked").replaceChildren();
    byId("to-picked").textContent = "";
    if (!this.view.picked) return;
    const { frame, key } = this.view.picked;
    const { log, row } = frame;
    const metric = /** @type {Metric} */ (this.metrics.find((metric) => metric.key === key));
    const encode = element("span", { class: "encode", title: log.label }, log.swatch(), log.name);
    byId("picked").append(this.#item("Picked", frame, metric, encode));
    byId("to-picked").textContent = `Extract frame ${log.frames[row]} ↓`;
  }

  /**
   * @param {string} rank
   * @param {Frame} frame
   * @param {Metric} metric
   * @param {HTMLElement} detail
   */
  #item(rank, frame, metric, detail) {
    const { log, row } = frame;
    const where = log.describeFrame(row);
    const prefix = this.view.logs.length > 1 ? `encode${log.index + 1}-` : "";
    const command = element(
      "code",
      { class: "command", tabindex: "0" },
      ...extractCommand(frame, prefix),
    );
    const copy = element("button", { class: "copy", title: "Copy the command" }, "Copy");
    const show = element("button", { class: "show", "aria-label": `Show ${where}` }, "Show");
    const look = element(
      "button",
      { class: "look", "aria-label": `Pictures of ${where}` },
      "Pictures",
    );
    const openPictures = this.pictureList?.opener(frame);
    copy.addEventListener("click", () => copyText(command, copy));
    show.addEventListener("click", (click) => this.reveal(frame, metric, click));
    if (openPictures) look.addEventListener("click", openPictures);
    const score = element(
      "b",
      { class: "score" },
      formatScore(log.scores(metric.key)[row], metric.size),
    );
    return element(
      "li",
      {},
      element("span", { class: "rank" }, rank),
      element(
        "span",
        { class: "value" },
        element("span", { class: "key" }, metric.key),
        " ",
        score,
      ),
      element("span", { class: "where" }, where),
      detail,
      command,
      element("span", { class: "actions" }, openPictures ? look : "", copy, show),
    );
  }
}
