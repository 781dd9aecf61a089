// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds the worst moments. A moment is a whole dip, however long, and counts as its worst frame.

const MOST_MOMENTS = 8;
const ASSUMED_FRAME_RATE = 25;

/**
 * For how many rows a score must recover for two dips to count as two: a second, or less in a
 * short clip.
 * @param {Log} log
 */
function recoveryRows(log) {
  const rowsPerSecond = log.times
    ? 1 / meanStep(log.times)
    : ASSUMED_FRAME_RATE / meanStep(log.frames);
  return Math.max(Math.round(Math.min(rowsPerSecond, log.data.count / 20)), 2);
}

/**
 * The worst row of each block, the worst first.
 * @param {Float64Array} quality
 * @param {number} blockSize
 */
function worstOfBlocks(quality, blockSize) {
  const rows = [];
  for (let start = 0; start < quality.length; start += blockSize) {
    let worst = -1;
    for (let row = start; row < Math.min(start + blockSize, quality.length); row++)
      if (quality[row] < (worst < 0 ? Infinity : quality[worst])) worst = row;
    if (worst >= 0) rows.push(worst);
  }
  return rows.sort((a, b) => quality[a] - quality[b]);
}

/**
 * Rows, the worst first. A dip lasts while the score keeps falling below the level that is halfway
 * between its worst and the median. One that runs into a worse dip is a part of that.
 * @param {Log} log
 * @param {Metric} metric
 */
function findWorstMoments(log, { key, sense }) {
  const quality = log.scores(key).map((score) => sense * score);
  const median = sense * (log.series.get(key)?.pooled.median ?? NaN);
  const recovery = recoveryRows(log);
  const isClaimed = new Uint8Array(quality.length);

  /**
   * Claims one side of a dip. False if it runs into another.
   * @param {number} worst
   * @param {number} direction
   */
  const claimSide = (worst, direction) => {
    const level = (quality[worst] + median) / 2;
    for (let row = worst + direction, last = worst; ; row += direction) {
      if (row < 0 || row >= quality.length || Math.abs(row - last) > recovery) return true;
      if (isClaimed[row]) return false;
      if (!(quality[row] <= level)) continue;
      isClaimed.fill(1, Math.min(last, row), Math.max(last, row) + 1);
      last = row;
    }
  };

  const moments = [];
  for (const row of worstOfBlocks(quality, recovery)) {
    if (moments.length === MOST_MOMENTS || (moments.length && quality[row] >= median)) break;
    if (isClaimed[row]) continue;
    isClaimed[row] = 1;
    const sides = [claimSide(row, -1), claimSide(row, 1)];
    if (sides.every(Boolean)) moments.push(row);
  }
  return moments;
}
