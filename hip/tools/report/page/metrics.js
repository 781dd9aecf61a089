// SPDX-License-Identifier: LGPL-2.1-or-later
// What a log's key means. Users name their models, so a key that is not known is a model.

/**
 * @typedef {object} Metric
 * @property {string} key
 * @property {-1 | 0 | 1} sense 1 if higher is better, -1 if worse, 0 if it is not a quality
 * @property {boolean} isHeadline
 * @property {number} size of its highest score
 */

const HIGHER_IS_WORSE = /^(cambi|speed|mse|(integer_|float_)?aim)(_|$)/;
const NOT_A_QUALITY = /^(VMAF_\w*feature_|integer_|float_)?(motion|moment)\d?(_|$)|_stddev$/;
const HEADLINE_FEATURE = /^(float_)?(psnr|ssim|ms_ssim|ansnr|anpsnr|ciede2000|cambi)(_|$)/;
const DETAILS = [
  // The models' elementary features. The v1 models' CAMBI is the one with a cap.
  /^(VMAF_\w*feature_|(integer_|float_)?(adm|aim|vif|motion|moment)\d?(_|$)|speed_)/,
  /^cambi_.*cmxv_/,
  // Parts of a score.
  /^(mse_|psnr_c[br]|psnr_hvs_(y|cb|cr)|float_(ms_)?ssim_[lcs](_|$))/,
  // The members and the spread of a bootstrap model.
  /_(0\d{3}|bagging|stddev|ci_p95_lo|ci_p95_hi)$/,
];

/**
 * Every key of the logs: the models, then the other headlines, then the details.
 * @param {Log[]} logs
 * @returns {Metric[]}
 */
function listMetrics(logs) {
  const keys = [...new Set(logs.flatMap((log) => [...log.series.keys()]))];
  const rank = (/** @type {string} */ key) =>
    DETAILS.some((pattern) => pattern.test(key)) ? 2 : Number(HEADLINE_FEATURE.test(key));
  const onlyDetails = keys.every((key) => rank(key) === 2);
  keys.sort((a, b) => rank(a) - rank(b));
  return keys.map((key) => ({
    key,
    sense: NOT_A_QUALITY.test(key) ? 0 : HIGHER_IS_WORSE.test(key) ? -1 : 1,
    isHeadline: onlyDetails || rank(key) < 2,
    size: Math.max(...logs.map((log) => Math.abs(log.series.get(key)?.pooled.max ?? 0))),
  }));
}
