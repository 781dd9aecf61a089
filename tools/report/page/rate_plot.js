// SPDX-License-Identifier: LGPL-2.1-or-later
// Draws quality against rate. Lengths are in CSS pixels.

const RATE_MARGIN = { left: 58, right: 24, top: 16, bottom: 38 };
const RATE_HEIGHT = 340;
const POINT_RADIUS = 5;
const POINT_LABEL = { height: 13, characterWidth: 6.4 };
/** Groups differ by their dashes, since colours stand for encodes. */
const GROUP_DASHES = ["none", "8 4", "2 3", "12 3 2 3", "16 8", "4 8"];

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @param {number} number of a group */
function hullStyleOf(number) {
  return { class: "hull", "stroke-dasharray": GROUP_DASHES[number % GROUP_DASHES.length] };
}

/**
 * @param {Box} a
 * @param {Box} b
 */
function overlap(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/**
 * Round rates for a logarithmic axis.
 * @param {number} low
 * @param {number} high
 * @param {number} most
 */
function rateTicks(low, high, most) {
  if (high < 3 * low) return multiplesOf(roundStep((2 * (high - low)) / most), low, high);
  const powers = multiplesOf(1, Math.log10(low) - 1, Math.log10(high)).map((n) => 10 ** n);
  const fits = (/** @type {number[]} */ factors) => factors.length * Math.log10(high / low) <= most;
  const factors = [
    [1, 1.5, 2, 3, 5, 7],
    [1, 2, 5],
  ].find(fits) ?? [1];
  return powers
    .flatMap((power) => factors.map((f) => f * power))
    .filter((r) => r >= low && r <= high);
}

class RatePlot {
  /**
   * @param {Encode[]} points all that the axes must reach
   * @param {Metric} metric
   * @param {number} width
   */
  constructor(points, metric, width) {
    const [rates, scores] = [
      points.map(rateOf),
      points.map((p) => Number(p.scores[metric.key])),
    ];
    const room = (Math.max(...scores) - Math.min(...scores)) * 0.08 || 1;
    this.metric = metric;
    this.width = width;
    this.rates = [Math.min(...rates) / 1.15, Math.max(...rates) * 1.15];
    this.scores = [Math.min(...scores) - room, Math.max(...scores) + room];
    this.hasSizes = new Set(points.map((point) => point.height)).size > 1;
    this.unit = unitOf(points[0]);
    const about = { role: "group", "aria-label": `${metric.key} against bit rate` };
    const viewBox = `0 0 ${width} ${RATE_HEIGHT}`;
    this.picture = shape("svg", { viewBox, ...about }, ...this.#axes());
  }

  /** @param {number} rate */
  #toX(rate) {
    const share = Math.log(rate / this.rates[0]) / Math.log(this.rates[1] / this.rates[0]);
    return RATE_MARGIN.left + share * (this.width - RATE_MARGIN.left - RATE_MARGIN.right);
  }

  /** @param {number} score */
  #toY(score) {
    const share = (this.scores[1] - score) / (this.scores[1] - this.scores[0]);
    return RATE_MARGIN.top + share * (RATE_HEIGHT - RATE_MARGIN.top - RATE_MARGIN.bottom);
  }

  /** @param {Encode} encode */
  #place(encode) {
    return [this.#toX(rateOf(encode)), this.#toY(Number(encode.scores[this.metric.key]))];
  }

  #axes() {
    const [left, right] = this.rates.map((rate) => this.#toX(rate));
    const [bottom, top] = this.scores.map((score) => this.#toY(score));
    const step = roundStep((this.scores[1] - this.scores[0]) / 9);
    const across = multiplesOf(step, this.scores[0], this.scores[1]).flatMap((score) => [
      shape("path", { class: "grid", d: `M${left} ${this.#toY(score)}H${right}` }),
      shape(
        "text",
        { x: left - 8, y: this.#toY(score), "text-anchor": "end" },
        score.toFixed(decimalsOf(step)),
      ),
    ]);
    const along = rateTicks(this.rates[0], this.rates[1], (right - left) / 70).flatMap((rate) => [
      shape("path", { class: "grid", d: `M${this.#toX(rate)} ${top}V${bottom}` }),
      shape("text", { x: this.#toX(rate), y: bottom + 12 }, formatRate(rate)),
    ]);
    const unit = shape("text", { x: (left + right) / 2, y: bottom + 28 }, this.unit);
    return [...across, ...along, unit];
  }

  /**
   * @param {Encode[]} points of one group, by rising rate
   * @param {Encode[]} hull
   * @param {number} number of the group
   */
  addLines(points, hull, number) {
    const line = (/** @type {Record<string, string>} */ style, /** @type {Encode[]} */ encodes) =>
      shape("polyline", { ...style, points: encodes.map((e) => this.#place(e)).join(" ") });
    for (const size of new Set(points.map((point) => point.height))) {
      const curve = points.filter((point) => point.height === size);
      // It would fill the gaps of a dashed hull.
      if (curve.length !== hull.length || curve.some((point) => !hull.includes(point)))
        this.picture.append(line({ class: "curve" }, curve));
    }
    this.picture.append(line(hullStyleOf(number), hull));
  }

  /**
   * Points on a hull get their labels first. One that finds no room gets none.
   * @param {Encode[]} points
   * @param {Encode[]} onHull
   */
  addPoints(points, onHull) {
    const size = 2 * POINT_RADIUS;
    const taken = points
      .map((point) => this.#place(point))
      .map(([x, y]) => ({ x: x - size / 2, y: y - size / 2, width: size, height: size }));
    for (const isOnHull of [true, false])
      for (const point of points.filter((point) => onHull.includes(point) === isOnHull))
        this.#addLabel(point, taken);
    this.picture.append(...points.map((point) => this.#dot(point, onHull.includes(point))));
  }

  /**
   * @param {Encode} encode
   * @param {Box[]} taken gains the label's
   */
  #addLabel(encode, taken) {
    const size = `${encode.height}p`;
    const text = encode.name + (this.hasSizes && !encode.name.includes(size) ? ` (${size})` : "");
    const [width, { height }] = [text.length * POINT_LABEL.characterWidth, POINT_LABEL];
    const [x, y] = this.#place(encode);
    const [left, right] = [x - POINT_RADIUS - width, x + POINT_RADIUS];
    const [above, below] = [y - POINT_RADIUS - height, y + POINT_RADIUS];
    // The first two corners are clear of a curve that improves with the rate.
    const [worse, better] = this.metric.sense > 0 ? [below, above] : [above, below];
    const corners = [
      [right, worse],
      [left, better],
      [right, better],
      [left, worse],
    ];
    const box = corners
      .filter(([x]) => x >= RATE_MARGIN.left && x + width <= this.width)
      .concat([worse, better].map((y) => [clamp(x - width / 2, 0, this.width - width), y]))
      .map(([x, y]) => ({ x, y, width, height }))
      .find((box) => !taken.some((other) => overlap(box, other)));
    if (!box) return;
    taken.push(box);
    const place = { x: box.x + width / 2, y: box.y + height / 2 };
    this.picture.append(shape("text", { class: "point-label", ...place }, text));
  }

  /**
   * @param {Encode} encode
   * @param {boolean} isOnHull
   */
  #dot(encode, isOnHull) {
    const { key, size } = this.metric;
    const [cx, cy] = this.#place(encode);
    const facts = [
      groupOf(encode),
      `${encode.width}×${encode.height}`,
      `${formatRate(rateOf(encode))} ${this.unit}`,
      `${key} ${formatScore(encode.scores[key], size)}`,
      isOnHull ? "on the hull" : "",
    ];
    const text = `${encode.file}: ${facts.filter(Boolean).join(", ")}`;
    const look = {
      class: isOnHull ? "on-hull" : "",
      style: `color: var(--${colourNameOf(encode.index)})`,
    };
    const access = { tabindex: 0, role: "img", "aria-label": text };
    const title = shape("title", {}, text);
    const dot = shape("circle", { cx, cy, r: POINT_RADIUS, ...look, ...access }, title);
    for (const event of ["pointerenter", "focus"])
      dot.addEventListener(event, () => (byId("rate-point").textContent = text));
    return dot;
  }
}
