// SPDX-License-Identifier: LGPL-2.1-or-later
// The metrics on the page. ../keys.c says what each key means.

/**
 * @typedef {object} About
 * @property {string} key
 * @property {-1 | 0 | 1} sense 1 if higher is better, -1 if worse, 0 if it is not a quality
 * @property {number} rank 0 for a model, 1 for another headline, else DETAIL_RANK
 * @property {string} meaning
 */

/** @typedef {About & {isHeadline: boolean, size: number}} Metric `size` is its highest score's */

const DETAIL_RANK = 2;
const SENSE_WORDS = { 1: " Higher is better.", 0: "", "-1": " Lower is better." };

/**
 * Each key once: the models, then the other headlines, then the details.
 * @param {About[]} abouts
 * @param {(key: string) => (number | null | undefined)[]} highestScores
 * @returns {Metric[]}
 */
function listMetrics(abouts, highestScores) {
  const distinct = [...new Map(abouts.map((about) => [about.key, about])).values()];
  const onlyDetails = distinct.every(({ rank }) => rank === DETAIL_RANK);
  return distinct
    .sort((a, b) => a.rank - b.rank)
    .map((about) => ({
      ...about,
      isHeadline: onlyDetails || about.rank < DETAIL_RANK,
      size: Math.max(...highestScores(about.key).map((score) => Math.abs(score ?? 0))),
    }));
}

/** @param {About} about */
function explain({ meaning, sense }) {
  return meaning + SENSE_WORDS[sense];
}
