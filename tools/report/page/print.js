// SPDX-License-Identifier: LGPL-2.1-or-later
// Paper cannot scroll or unfold, so everything is opened and made to fit.

/**
 * Calls back once the page has the paper's width and colours, and again when it has the screen's.
 * At "beforeprint" it still has the screen's.
 * @param {(isPrinting: boolean) => void} listener
 */
function onPrintLayout(listener) {
  matchMedia("print").addEventListener("change", ({ matches }) => listener(matches));
}

/** Comes before the charts, which can only be painted once they are unfolded. */
function prepareForPrint() {
  /** @type {HTMLDetailsElement[]} */
  let unfolded = [];
  addEventListener("beforeprint", () => {
    unfolded = [...document.querySelectorAll("details")].filter((details) => !details.open);
    for (const details of unfolded) details.open = true;
  });
  addEventListener("afterprint", () => unfolded.forEach((details) => (details.open = false)));
  onPrintLayout((isPrinting) => {
    for (const table of document.querySelectorAll("table")) {
      const share = (table.parentElement?.clientWidth ?? 0) / table.getBoundingClientRect().width;
      const zoom = Number(getComputedStyle(table).zoom);
      // Small type is a little wider than its share. A table that fits changes too, or Chromium
      // keeps the page breaks of its first layout, and prints rows over each other.
      table.style.zoom = isPrinting ? String(zoom * (share < 1 ? 0.95 * share : 0.99)) : "";
    }
  });
}
