// SPDX-License-Identifier: LGPL-2.1-or-later
// The legend, the choice of a base, and the zoom controls.

/** @param {View} view */
function showLegend(view) {
  for (const log of view.logs) {
    const box = element("input", { type: "checkbox", checked: "", autocomplete: "off" });
    box.hidden = view.logs.length === 1;
    box.disabled = box.hidden;
    box.addEventListener("change", () => view.setDrawn(log, box.checked));
    view.on("encodes", () => (box.checked = view.isDrawn(log)));
    byId("legend").append(element("label", {}, box, log.swatch(), log.label));
  }
}

/** @param {View} view */
function describeRange({ byTime, from, to, span }) {
  if (!byTime) return `frames ${Math.max(Math.ceil(from), 0)} – ${Math.floor(to)}`;
  const decimals = span < 60 ? 2 : 0;
  return `${formatTime(from, decimals)} – ${formatTime(to, decimals)}`;
}

/** @param {View} view */
function showZoomControls(view) {
  const slider = /** @type {HTMLInputElement} */ (byId("pan"));
  const notches = Number(slider.max);
  const update = () => {
    byId("range").textContent = describeRange(view);
    slider.disabled = !view.slack;
    if (view.slack) slider.valueAsNumber = ((view.from - view.first) / view.slack) * notches;
  };
  slider.addEventListener("input", () =>
    view.pan(view.first + (slider.valueAsNumber / notches) * view.slack - view.from),
  );
  byId("zoom-in").addEventListener("click", () => view.zoomOnFocus(1 / ZOOM_STEP));
  byId("zoom-out").addEventListener("click", () => view.zoomOnFocus(ZOOM_STEP));
  byId("zoom-reset").addEventListener("click", () => view.showAll());
  view.on("draw", update);
  update();
}

/** @param {View} view */
function showBaseChoice(view) {
  const nameOf = (/** @type {Log | null} */ log) =>
    log ? `Difference from ${log.name}` : "Scores";
  const apply = () => view.setBase(base.value ?? null);
  const base = new Choice("base", nameOf, apply);
  const offer = () => base.offer([null, ...view.logs.filter((log) => view.isDrawn(log))]);
  view.on("encodes", () => offer() === view.base || apply());
  offer();
  base.select.hidden = view.logs.length < 2;
}

/** @param {View} view */
function showToolbar(view) {
  showLegend(view);
  showBaseChoice(view);
  showZoomControls(view);
  // Its height depends on the labels, and whatever scrolls into view must stay clear of it.
  const toolbar = byId("toolbar");
  const measure = () => {
    const height = getComputedStyle(toolbar).position === "sticky" ? toolbar.offsetHeight : 0;
    byId("over-time").style.setProperty("--toolbar-height", `${height}px`);
  };
  new ResizeObserver(measure).observe(toolbar);
}
