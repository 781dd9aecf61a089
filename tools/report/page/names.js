// SPDX-License-Identifier: LGPL-2.1-or-later
// Shortens files' names for menus and labels. They often differ only in a few characters.

/** In characters. */
const SHORT_NAME = 24;
const WORD_REACH = 6;

/**
 * For each name, the places where it parts from others that start alike.
 * @param {string[][]} names as characters
 */
function partingsOf(names) {
  const partings = names.map(() => /** @type {number[]} */ ([]));
  const pending = [{ group: [...names.keys()], at: 0 }];
  for (let next; (next = pending.pop());) {
    const { group, at } = next;
    /** @type {Map<string | undefined, number[]>} */
    const branches = new Map();
    for (const i of group) {
      if (!branches.has(names[i][at])) branches.set(names[i][at], []);
      branches.get(names[i][at])?.push(i);
    }
    if (branches.size > 1) for (const i of group) partings[i].push(at);
    for (const [character, branch] of branches)
      if (character && branch.length > 1) pending.push({ group: branch, at: at + 1 });
  }
  return partings;
}

/**
 * Keeps the words at the partings, and as many from the end as then fit.
 * @param {string[]} name
 * @param {number[]} partings
 * @param {number} length
 */
function elide(name, partings, length) {
  const isInWord = (/** @type {number} */ at) => /[\p{L}\p{N}]/u.test(name[at] ?? "");
  const kept = new Set(partings);
  for (const parting of partings)
    for (const direction of [-1, 1])
      for (let n = 1; n <= WORD_REACH && isInWord(parting + direction * n); n++)
        kept.add(parting + direction * n);
  const end = [];
  for (let at = name.length - 1; at >= 0 && kept.size + end.length < length - 2; at--)
    if (!kept.has(at)) end.push(at);
  const wordStart = end.findLastIndex((at) => !isInWord(at));
  for (const at of wordStart < 0 ? end : end.slice(0, wordStart + 1)) kept.add(at);
  return name.map((c, at) => (kept.has(at) ? c : !at || kept.has(at - 1) ? "…" : "")).join("");
}

/**
 * No two are the same: a repeat gets a number.
 * @param {string[]} names
 */
function shortNames(names, length = SHORT_NAME) {
  const characters = names.map((name) => [...name]);
  const partings = partingsOf(characters);
  /** @type {Map<string, number>} */
  const counts = new Map();
  return characters.map((name, i) => {
    const short = name.length > length ? elide(name, partings[i], length) : names[i];
    const count = (counts.get(short) ?? 0) + 1;
    counts.set(short, count);
    return count > 1 ? `${short} (${count})` : short;
  });
}
