// SPDX-License-Identifier: LGPL-2.1-or-later
// From a summary: how each encode differs from one of them.

/**
 * A value, and below it how far it is from the base's.
 * @param {string} value
 * @param {string} change
 * @param {number} gain above 0 if the change is for the better
 */
function changeCell(value, change, gain) {
  const kind = gain > 0 ? "better" : gain < 0 ? "worse" : "";
  return element("td", {}, value, element("span", { class: `change ${kind}` }, change));
}

/**
 * @param {Encode[]} encodes
 * @param {Encode | undefined} base
 * @param {Metric[]} metrics
 */
function showDifferences(encodes, base, metrics) {
  const rows = encodes.map((encode) => {
    const other = encode === base ? undefined : base;
    const growth = (100 * rateOf(encode)) / rateOf(other) - 100;
    const rate = changeCell(
      formatRate(rateOf(encode)),
      Number.isFinite(growth) ? `${formatChange(growth, 1)}%` : "",
      -growth,
    );
    const scores = metrics.map(({ key, sense, size }) => {
      const change = (encode.scores[key] ?? NaN) - (other?.scores[key] ?? NaN);
      const text = Number.isNaN(change) ? "" : formatChange(change, decimalsFor(size));
      return changeCell(formatScore(encode.scores[key], size), text, sense * change);
    });
    const name = element(
      "td",
      { class: "name", title: encode.file },
      swatchOf(encode.index),
      encode.name,
    );
    const size = element("td", {}, `${encode.width}×${encode.height}`);
    return element("tr", encode === base ? { class: "base" } : {}, name, size, rate, ...scores);
  });
  const headings = ["Size", unitOf(encodes[0]), ...metrics.map(({ key }) => key)];
  byId("difference-table").replaceChildren(
    table("Differences", ["Encode"], headings, [element("tbody", {}, ...rows)]),
  );
}
