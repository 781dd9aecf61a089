// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns the pointer, the wheel and the keys on a chart into changes of the view.

const LONGEST_CLICK = 4;
const ZOOM_STEP = 2;

/** @param {Chart} chart */
function listenToPointer(chart) {
  const { area, plot, view } = chart;
  const pixelOf = (/** @type {MouseEvent} */ event) =>
    clamp(
      event.clientX - area.getBoundingClientRect().left,
      MARGIN.left,
      plot.width - MARGIN.right,
    );
  /** @type {{start: number, last: number, pans: boolean} | null} */
  let drag = null;
  const endDrag = () => {
    drag = null;
    chart.showSelection(0, 0);
  };

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    area.setPointerCapture(event.pointerId);
    drag = { start: pixelOf(event), last: pixelOf(event), pans: event.shiftKey };
  });
  area.addEventListener("pointermove", (event) => {
    const pixel = pixelOf(event);
    if (drag?.pans) view.pan(plot.toPosition(drag.last) - plot.toPosition(pixel));
    else if (drag) chart.showSelection(drag.start, pixel);
    if (drag) drag.last = pixel;
    chart.pointAt(pixel);
  });
  area.addEventListener("pointerup", (event) => {
    if (!drag) return;
    const [from, to] = [drag.start, pixelOf(event)].map((pixel) => plot.toPosition(pixel));
    if (Math.abs(pixelOf(event) - drag.start) <= LONGEST_CLICK) {
      chart.pointAt(drag.start);
      view.emit("pick");
    } else if (!drag.pans) {
      view.showAround((from + to) / 2, Math.abs(to - from));
    }
    endDrag();
  });
  area.addEventListener("pointercancel", endDrag);
  area.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") view.setCursor(null);
  });
  area.addEventListener("dblclick", () => view.showAll());

  // The plain wheel is left to scroll the page. A pinch on a touchpad arrives with ctrlKey.
  const onWheel = (/** @type {WheelEvent} */ event) => {
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey)
      view.zoom(Math.exp(clamp(event.deltaY, -50, 50) / 100), plot.toPosition(pixelOf(event)));
    else if (sideways) view.pan(((event.deltaX || event.deltaY) / plot.innerWidth) * view.span);
    else return;
    event.preventDefault();
  };
  area.addEventListener("wheel", onWheel, { passive: false });
}

/** @param {Chart} chart */
function listenToKeys(chart) {
  const { view } = chart;
  chart.area.addEventListener("keydown", (event) => {
    const anchor = chart.cursorInView() ?? undefined;
    const move = (/** @type {number} */ direction) =>
      event.shiftKey ? view.pan((direction * view.span) / 4) : chart.stepCursor(direction);
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
      "+": () => view.zoom(1 / ZOOM_STEP, anchor),
      "=": () => view.zoom(1 / ZOOM_STEP, anchor),
      "-": () => view.zoom(ZOOM_STEP, anchor),
      0: () => view.showAll(),
      Enter: () => view.emit("pick"),
      Escape: () => view.setCursor(null),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
