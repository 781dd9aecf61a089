// SPDX-License-Identifier: LGPL-2.1-or-later
// What a reader should know before the scores, and where they come from.

const MOST_EVENTS_UNFOLDED = 5;

/** @typedef {{code: string, text: string, isFatal?: boolean}} Warning */

/**
 * @typedef {object} Matching
 * @property {string} text what it did, if anything
 * @property {{first: number, last: number, text: string}[]} events with their frames' numbers
 */

/**
 * @typedef {object} Remarks
 * @property {string} label
 * @property {string[]} errors
 * @property {Warning[]} warnings
 * @property {Matching} matching
 * @property {boolean} lastLineCut
 */

/** @param {Remarks} remarks */
function showProblems({ label, errors, warnings, lastLineCut }) {
  const cut = "The last line is cut off: the run was stopped, or was still going.";
  if (!errors.length && !lastLineCut) return;
  // Doubts are listed on their own.
  const others = errors.filter((error) => !warnings.some(({ text }) => error.includes(text)));
  const problems = [...others, ...(lastLineCut ? [cut] : [])];
  const verdict = errors.length ? "did not pass" : "is incomplete";
  const heading = element("strong", {}, `${label} ${verdict}`);
  const lines = problems.map((problem) => element("div", {}, problem));
  byId("problems").append(element("div", { class: "problem" }, heading, ...lines));
}

/**
 * @param {Remarks} remarks
 * @param {boolean} fatal whether to show those that make the scores wrong, or the others
 */
function showDoubts({ label, warnings }, fatal) {
  const doubts = warnings.filter(({ code, isFatal }) => code !== "advice" && !isFatal === !fatal);
  if (!doubts.length) return;
  const verdict = fatal ? "wrong" : "in doubt";
  const heading = element("strong", {}, `The scores of ${label} are ${verdict}`);
  const lines = doubts.map(({ code, text }) =>
    element("div", {}, element("b", {}, code), `: ${text}`),
  );
  const kind = fatal ? "wrong" : "doubt";
  byId("problems").append(element("div", { class: `problem ${kind}` }, heading, ...lines));
}

/** @param {Remarks} remarks */
function showMatching({ label, matching: { text, events } }) {
  if (text) byId("matching").append(element("p", {}, `${label} was matched: ${text}.`));
  if (!events.length) return;
  const list = element("ul");
  for (const event of events) list.append(element("li", {}, event.text));
  const heading = element("summary", {}, `Drops and freezes in ${label} (${events.length})`);
  const isShort = events.length <= MOST_EVENTS_UNFOLDED;
  byId("matching").append(element("details", isShort ? { open: "" } : {}, heading, list));
}

/** The rungs of a ladder mostly share their advice, so each is shown once. @param {Remarks[]} all */
function showAdvice(all) {
  const advice = all.flatMap(({ warnings }) => warnings.filter(({ code }) => code === "advice"));
  for (const text of new Set(advice.map((warning) => warning.text))) {
    const owners = all.filter(({ warnings }) => warnings.some((warning) => warning.text === text));
    const about =
      owners.length < all.length ? ` on ${owners.map(({ label }) => label).join(", ")}` : "";
    byId("problems").append(element("p", { class: "advice" }, `Advice${about}: ${text}`));
  }
}

/**
 * Ends may differ by the rows' own spacing, as with n_subsample. A test set's references have
 * lengths of their own.
 * @param {View} view
 */
function showUnequalLengths(view) {
  const referenceOf = (/** @type {Log} */ log) => log.data.videos[1].path;
  const logs = [...new Set(view.logs.map(referenceOf))].flatMap((reference) => {
    const own = view.logs.filter((log) => referenceOf(log) === reference);
    const spans = own.map((log) => view.positions(log));
    const slack = 1.01 * Math.max(...spans.map(meanStep));
    const differ = (/** @type {number[]} */ ends) => Math.max(...ends) - Math.min(...ends) > slack;
    const ends = [spans.map((xs) => xs[0]), spans.map((xs) => xs[xs.length - 1])];
    return ends.some(differ) ? own : [];
  });
  if (!logs.length) return;
  const heading = element(
    "strong",
    {},
    "The logs differ in length, so their pooled scores cover different frames",
  );
  const lines = logs.map((log) =>
    element(
      "div",
      {},
      `${log.label}: from ${log.describeFrame(0)} to ${log.describeFrame(log.data.count - 1)}`,
    ),
  );
  byId("problems").append(
    element("div", { id: "lengths", class: "problem notice" }, heading, ...lines),
  );
}

/**
 * A summary also knows of encodes that have no log, and of gates that the filter does not judge.
 * @param {Log[]} logs
 * @param {Summary | null} summary
 */
function showRemarks(logs, summary) {
  const all = summary
    ? summary.encodes.map(({ file, errors, warnings = [] }, i) => ({
        label: file,
        errors,
        warnings,
        matching: logs.find((log) => log.index === i)?.data.matching ?? summary.matchings[i],
        lastLineCut: false,
      }))
    : logs.map((log) => log.data);
  all.forEach(showProblems);
  for (const fatal of [true, false]) all.forEach((remarks) => showDoubts(remarks, fatal));
  showAdvice(all);
  all.forEach(showMatching);
}

/** @param {Log} log */
function showSource(log) {
  const { count, unscoredFrames, alignOffset, conversion, version, backend, device } = log.data;
  const facts = [
    formatCount(count, "scored frame"),
    unscoredFrames ? formatCount(unscoredFrames, "unscored frame") : "",
    alignOffset === null ? "" : `aligned with offset ${alignOffset}`,
    ...Object.entries(log.data.models).map(([key, model]) => `${key} is ${model}`),
    conversion,
    version && `${backend ? "vmaf_hip" : "version"} ${version}`,
    backend && `${backend} on ${device}`,
  ];
  const text = `${log.label}: ${facts.filter(Boolean).join(" · ")}`;
  byId("sources").append(element("li", {}, log.swatch(), text));
}
