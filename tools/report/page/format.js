// SPDX-License-Identifier: LGPL-2.1-or-later
// Numbers as text, and the round numbers of an axis.

/**
 * As many decimals as tell scores of this size apart.
 * @param {number | null | undefined} score
 * @param {number} size of the metric's scores, so that they all line up
 */
function formatScore(score, size) {
  if (typeof score !== "number" || !Number.isFinite(score)) return "–";
  return Math.abs(score) < 1e12 ? score.toFixed(decimalsFor(size)) : score.toExponential(5);
}

/** @param {number} size */
function decimalsFor(size) {
  return size < 2 ? 6 : 3;
}

/**
 * With its sign.
 * @param {number} change
 * @param {number} decimals
 */
function formatChange(change, decimals) {
  if (!Number.isFinite(change)) return "–";
  return `${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(decimals)}`;
}

/**
 * As 1:02.500 or 1:01:02.500.
 * @param {number} seconds
 */
function formatTime(seconds, decimals = 3) {
  const rounded = Number(Math.abs(seconds).toFixed(decimals));
  const hours = Math.floor(rounded / 3600);
  const minutes = String(Math.floor(rounded / 60) % 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const head = hours ? `${hours}:${minutes.padStart(2, "0")}` : minutes;
  return `${seconds < 0 ? "-" : ""}${head}:${rest}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function formatCount(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The first of 1, 2, 5, 10, 20... and their tenths that is at least `least`.
 * @param {number} least
 */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @param {number} least in seconds */
function roundTimeStep(least) {
  if (least <= 10) return roundStep(least);
  const steps = [15, 30, 60, 120, 300, 600, 900, 1800, 3600];
  return steps.find((step) => step >= least) ?? 3600 * roundStep(least / 3600);
}

/** @param {number} step */
function decimalsOf(step) {
  return clamp(Math.ceil(-Math.log10(step) - 1e-9), 0, 9);
}

/**
 * @param {number} step
 * @param {number} from
 * @param {number} to
 */
function multiplesOf(step, from, to) {
  const first = Math.ceil(from / step);
  const length = Math.floor(to / step) - first + 1;
  return Array.from({ length }, (_, i) => (first + i) * step);
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}
