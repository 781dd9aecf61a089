// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns the pointer, the wheel and the keys into changes of the view.

/** In pixels. */
const LONGEST_CLICK = 4;
const LONGEST_TAP = 10;
const ZOOM_STEP = 2;

/**
 * @param {HTMLElement} target
 * @param {(event: PointerEvent, last: PointerEvent) => void} onMove also called at the start
 */
function onDrag(target, onMove) {
  /** @type {PointerEvent | null} */
  let last = null;
  target.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    target.setPointerCapture(event.pointerId);
    last = event;
    onMove(event, event);
  });
  target.addEventListener("pointermove", (event) => {
    if (last?.pointerId !== event.pointerId) return;
    onMove(event, last);
    last = event;
  });
  for (const end of ["pointerup", "pointercancel"])
    target.addEventListener(end, () => (last = null));
}

/**
 * @param {HTMLElement} target
 * @param {(event: KeyboardEvent) => (() => void) | undefined} actionFor
 */
function listenToKeysOf(target, actionFor) {
  target.addEventListener("keydown", (event) => {
    const action = actionFor(event);
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

/** @param {Chart} chart */
function listenToPointer(chart) {
  const { area, plot, view } = chart;
  const pixelOf = (/** @type {MouseEvent} */ event) =>
    clamp(
      event.clientX - area.getBoundingClientRect().left,
      MARGIN.left,
      plot.width - MARGIN.right,
    );
  const heightOf = (/** @type {MouseEvent} */ event) =>
    event.clientY - area.getBoundingClientRect().top;
  /** What was picked before each of the last two clicks. @type {(Pick | null)[]} */
  let earlierPicks = [];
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
    // A finger that moves is scrolling or zooming.
    if (event.pointerType === "touch") return;
    if (drag || !view.isCursorHeld(event)) chart.pointAt(pixel, heightOf(event));
  });
  area.addEventListener("pointerup", (event) => {
    if (!drag) return;
    const [from, to] = [drag.start, pixelOf(event)].map((pixel) => plot.toPosition(pixel));
    const isTouch = event.pointerType === "touch";
    const distance = Math.abs(pixelOf(event) - drag.start);
    const isClick = distance <= (isTouch ? LONGEST_TAP : LONGEST_CLICK);
    if (isClick) earlierPicks = [...earlierPicks.slice(-1), view.picked];
    if (isClick && isTouch && chart.isOnReadout(event)) {
      view.closeReadout();
    } else if (isClick) {
      chart.pointAt(drag.start, heightOf(event));
      view.pickAtCursor();
    } else if (!drag.pans) {
      view.showAround((from + to) / 2, Math.abs(to - from));
    }
    endDrag();
  });
  area.addEventListener("pointercancel", endDrag);
  area.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") view.restCursor();
  });
  area.addEventListener("dblclick", () => {
    view.setPicked(earlierPicks[0] ?? null);
    view.showAll();
  });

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

/**
 * A finger cannot leave a chart as a mouse does, so a tap elsewhere stands for that.
 * @param {View} view
 */
function listenToTapsOutside(view) {
  addEventListener("pointerup", ({ pointerType, target }) => {
    if (pointerType === "touch" && !(target instanceof Element && target.closest(".plot")))
      view.closeReadout();
  });
}

/** @param {Chart} chart */
function listenToKeys(chart) {
  const { view } = chart;
  listenToKeysOf(chart.area, (event) => {
    const move = (/** @type {number} */ direction) =>
      event.shiftKey ? view.pan((direction * view.span) / 4) : chart.stepCursor(direction);
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
      "+": () => view.zoomOnFocus(1 / ZOOM_STEP),
      "=": () => view.zoomOnFocus(1 / ZOOM_STEP),
      "-": () => view.zoomOnFocus(ZOOM_STEP),
      0: () => view.showAll(),
      e: () => chart.stepEncode(),
      Enter: () => chart.pick(),
      Escape: () => view.setPicked(null),
    };
    return actions[event.key];
  });
}
