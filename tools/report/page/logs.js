// SPDX-License-Identifier: LGPL-2.1-or-later
// The logs, as ../data.c packs them. A row is the place of a frame among those of its log.

/** @typedef {{scale: number, codes: string}} Packed */

/**
 * @typedef {object} Series
 * @property {About} about
 * @property {number} gaps
 * @property {Record<string, number | null>} pooled null if every frame is a gap
 * @property {{row: number, first: number, last: number}[]} moments the worst first
 * @property {Packed} scores
 */

/**
 * @typedef {object} Video
 * @property {"distorted" | "reference"} role
 * @property {string} path quoted for the shell, and empty if it is not known
 * @property {string} flags likewise
 * @property {string} filter likewise
 * @property {number} skipped what to add to the log's numbers to get the video's
 * @property {boolean} byTime the log does not give away those numbers
 * @property {string} colour a scaler's options for the range and matrix that matching found
 * @property {string} framing the filters that turn and crop it, each after a comma
 */

/**
 * @typedef {object} LogData
 * @property {string} label
 * @property {string} ffmpeg the program in commands, quoted for a shell
 * @property {Video[]} videos the distorted one, and the reference
 * @property {string} conversion
 * @property {Record<string, string>} models by key, those that were chosen for the video
 * @property {string} version
 * @property {string} backend
 * @property {string} device
 * @property {number | null} alignOffset
 * @property {number} unscoredFrames
 * @property {boolean} lastLineCut
 * @property {string[]} errors
 * @property {Warning[]} warnings
 * @property {Matching} matching
 * @property {number} colourFrom the first frame for which the videos' `colour` holds
 * @property {[string, number | null][]} aggregates
 * @property {number} count
 * @property {Packed} frames
 * @property {Packed} times
 * @property {Packed} [referenceFrames] if any differs from its frame
 * @property {Series[]} series
 * @property {any[]} [segments] as in the summary, which may have been edited
 */

/** @typedef {{first: number, last: number, scores: Record<string, unknown>}} Segment of rows */

const CODE_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const N_COLOURS = 7;
const LINE_STYLES = [
  { css: "solid", dashes: [] },
  { css: "dashed", dashes: [7, 4] },
  { css: "dotted", dashes: [2, 3] },
];

/** A colour only ever stands for an encode. @param {number} index of one */
function colourNameOf(index) {
  return `encode-${index % N_COLOURS}`;
}

/** @param {number} index */
function lineStyleOf(index) {
  return LINE_STYLES[Math.floor(index / N_COLOURS) % LINE_STYLES.length];
}

/** A sample of a line. @param {number} index */
function swatchOf(index) {
  const style = `border-top: 3px ${lineStyleOf(index).css} var(--${colourNameOf(index)})`;
  return element("span", { class: "swatch", style });
}

/**
 * Undoes add_packed. Gaps become NaN.
 * @param {Packed} packed
 * @param {number} count
 */
function unpack({ scale, codes }, count) {
  const digits = new Uint8Array(128);
  [...CODE_DIGITS].forEach((character, digit) => (digits[character.charCodeAt(0)] = digit));
  const values = new Float64Array(count);
  for (let row = 0, at = 0, last = 0; row < count; row++) {
    let code = 0;
    for (let weight = 1, digit = 32; digit >= 32; weight *= 32) {
      digit = digits[codes.charCodeAt(at++)];
      code += (digit % 32) * weight;
    }
    last += code % 2 ? (code - 1) / 2 : -code / 2;
    values[row] = code ? last / scale : NaN;
  }
  return values;
}

/**
 * The first row whose value is at least `x`, or the length.
 * @param {Float64Array} rising
 * @param {number} x
 */
function firstRowFrom(rising, x) {
  let low = 0;
  for (let high = rising.length; low < high;) {
    const middle = (low + high) >> 1;
    if (rising[middle] < x) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Float64Array} rising */
function meanStep(rising) {
  return (rising[rising.length - 1] - rising[0]) / (rising.length - 1) || 0;
}

/**
 * Leaves out those that make no sense.
 * @param {any[]} listed
 * @param {Float64Array} frames
 * @returns {Segment[]}
 */
function readSegments(listed, frames) {
  return listed
    .filter((item) => Number.isInteger(item?.frameNum) && Number.isInteger(item.frames))
    .map((item) => {
      const first = firstRowFrom(frames, item.frameNum);
      return { first, last: first + item.frames - 1, scores: item.scores ?? {} };
    })
    .filter(({ first, last }) => first <= last && last < frames.length);
}

class Log {
  /** @type {Map<string, Float64Array>} */
  #unpacked = new Map();

  /**
   * @param {LogData} data
   * @param {number} index
   * @param {string} name its label, for where there is little room
   */
  constructor(data, index, name) {
    this.data = data;
    this.index = index;
    this.label = data.label;
    this.name = name;
    this.colourName = colourNameOf(index);
    this.lineStyle = lineStyleOf(index);
    this.series = new Map(data.series.map((series) => [series.about.key, series]));
    this.frames = unpack(data.frames, data.count);
    this.referenceFrames = data.referenceFrames && unpack(data.referenceFrames, data.count);
    this.segments = readSegments(data.segments ?? [], this.frames);
    const rowOf = (/** @type {number} */ frame) =>
      Math.min(firstRowFrom(this.frames, frame), data.count - 1);
    this.events = data.matching.events.map(({ first, last, text }) => ({
      first: rowOf(first),
      last: rowOf(last),
      text,
    }));
    const times = unpack(data.times, data.count);
    /** Null unless each frame has a time of its own. */
    this.times = times.every((time, row) => time > (times[row - 1] ?? -Infinity)) ? times : null;
  }

  /** @param {string} key one of this.series */
  scores(key) {
    const { scores } = /** @type {Series} */ (this.series.get(key));
    const values = this.#unpacked.get(key) ?? unpack(scores, this.data.count);
    this.#unpacked.set(key, values);
    return values;
  }

  /** @param {number} row */
  describeFrame(row) {
    return `frame ${this.frames[row]}${this.times ? ` at ${formatTime(this.times[row])}` : ""}`;
  }

  /**
   * @param {number} first a row
   * @param {number} last
   */
  describeLength(first, last) {
    const count = this.frames[last] - this.frames[first] + 1;
    if (!this.times || count === 1) return formatCount(count, "frame");
    const length = ((this.times[last] - this.times[first]) * count) / (count - 1);
    return `${formatCount(count, "frame")}, ${length.toFixed(length < 10 ? 2 : 0)} s`;
  }

  swatch() {
    return swatchOf(this.index);
  }
}
