// SPDX-License-Identifier: LGPL-2.1-or-later
// The list of moments that have pictures, as ../pictures.c packs them.

/**
 * @typedef {Still & {entry: number, rank: number, row: number, key: string, map: string,
 *   isHdr: boolean}} Pictured
 */

/**
 * @typedef {object} Pictures
 * @property {Pictured[]} moments
 * @property {{entry: number, text: string}[]} notes on those that could not be had
 * @property {number} leftOut for the budget's sake
 * @property {number[]} palette red, green and blue for each level of a map
 */

class PictureList {
  /** @type {Map<Pictured, HTMLElement>} */
  #buttons = new Map();
  /** @type {Pictured | undefined} */
  #current;

  /**
   * @param {View} view
   * @param {Metric[]} metrics
   * @param {Pictures} pictures
   */
  constructor(view, metrics, { moments, notes, leftOut, palette }) {
    this.view = view;
    this.metrics = metrics;
    this.viewer = new Viewer(palette);
    for (const moment of moments) this.#buttons.set(moment, this.#button(moment));
    byId("thumbnails").append(...this.#buttons.values());

    const stops = [0, 32, 64, 96, 128, 160, 192, 224, 255];
    const colours = stops.map((level) => `rgb(${palette.slice(3 * level, 3 * level + 3)})`);
    byId("ramp").style.background = `linear-gradient(to right, ${colours})`;
    const lines = notes.map((note) => `${this.#logOf(note).label}: ${note.text}`);
    if (leftOut)
      lines.push(`To keep the page small, ${formatCount(leftOut, "more moment")} got no pictures.`);
    byId("picture-notes").append(
      ...lines.map((line) => element("p", { class: "problem notice" }, line)),
    );

    showSection("pictures", moments.length + lines.length > 0);
    view.on("encodes", () => this.#update());
    view.on("pick", () => {
      const moment = view.picked && this.#momentOf(view.picked.frame);
      if (moment) this.#show(moment);
    });
    this.#update();
  }

  /** Which moment the viewer has. @returns {Setting} */
  get setting() {
    const moments = [...this.#buttons.keys()];
    return {
      name: "picture",
      read: () => String(moments.findIndex((moment) => moment === this.#current) + 1),
      write: (text) => {
        const moment = moments[Number(text) - 1];
        if (moment && this.view.isDrawn(this.#logOf(moment))) this.#show(moment);
      },
    };
  }

  /** @param {Frame} frame */
  #momentOf({ log, row }) {
    return [...this.#buttons.keys()].find((m) => m.entry === log.index && m.row === row);
  }

  /** @param {{entry: number}} item */
  #logOf({ entry }) {
    return /** @type {Log} */ (this.view.logs.find((log) => log.index === entry));
  }

  /** @param {Pictured} moment */
  #describeScore(moment) {
    const { size } = /** @type {Metric} */ (this.metrics.find(({ key }) => key === moment.key));
    return `${moment.key} ${formatScore(this.#logOf(moment).scores(moment.key)[moment.row], size)}`;
  }

  /** @param {Pictured} moment */
  #button(moment) {
    const log = this.#logOf(moment);
    const button = element(
      "button",
      { title: log.label },
      element("img", { src: (moment.lossy ?? moment.exact).distorted, alt: "", loading: "lazy" }),
      element("span", { class: "encode" }, log.swatch(), log.name),
      element(
        "span",
        { class: "label hint" },
        `#${moment.rank + 1} · ${this.#describeScore(moment)}`,
      ),
    );
    button.addEventListener("click", () => this.#show(moment));
    return button;
  }

  #update() {
    const shown = [...this.#buttons.keys()].filter((moment) =>
      this.view.isDrawn(this.#logOf(moment)),
    );
    for (const [moment, button] of this.#buttons) button.hidden = !shown.includes(moment);
    byId("viewer").hidden = !shown.length;
    if (shown.length && !shown.some((moment) => moment === this.#current)) this.#show(shown[0]);
  }

  /** @param {Pictured} moment */
  #show(moment) {
    if (moment === this.#current) return;
    const log = this.#logOf(moment);
    this.#current = moment;
    for (const [other, button] of this.#buttons)
      button.setAttribute("aria-pressed", String(other === moment));
    byId("pictured").replaceChildren(log.swatch(), log.label);
    byId("pictured-frame").textContent =
      `${log.describeFrame(moment.row)} · ${this.#describeScore(moment)}`;
    const isOwnMap = moment.key.includes(moment.map);
    byId("map-name").textContent =
      `Map of ${moment.map}${isOwnMap ? "" : `, in place of ${moment.key}`}`;
    const hdr = moment.isHdr ? " HDR is not tone-mapped, so it looks pale." : "";
    byId("picture-form").textContent =
      `The frames that were scored, at ${moment.width}×${moment.height}, in 8-bit RGB.${hdr}`;
    this.viewer.show(moment);
  }

  /**
   * What shows a frame's pictures, if it has any.
   * @param {Frame} frame
   */
  opener(frame) {
    const moment = this.#momentOf(frame);
    return (
      moment &&
      (() => {
        this.#show(moment);
        byId("pictures").scrollIntoView();
        byId("stage").focus({ preventScroll: true });
      })
    );
  }
}
