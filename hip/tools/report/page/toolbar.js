// SPDX-License-Identifier: LGPL-2.1-or-later
// The legend and the zoom controls.

/** @param {View} view */
function showLegend(view) {
  for (const log of view.logs) {
    const box = element("input", { type: "checkbox", checked: "" });
    box.hidden = view.logs.length === 1;
    box.disabled = box.hidden;
    box.addEventListener("change", () => view.setDrawn(log, box.checked));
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
  byId("zoom-in").addEventListener("click", () => view.zoom(1 / ZOOM_STEP));
  byId("zoom-out").addEventListener("click", () => view.zoom(ZOOM_STEP));
  byId("zoom-reset").addEventListener("click", () => view.showAll());
  view.on("draw", update);
  update();
}
