// SPDX-License-Identifier: LGPL-2.1-or-later
// Shows two of a moment's pictures with a wipe between them, down to single pixels.

/** @typedef {"reference" | "distorted" | "map"} Layer */
/** @typedef {{x: number, y: number}} Point */

/**
 * @typedef {object} Still
 * @property {number} width
 * @property {number} height
 * @property {Point} spot the middle of the worst damage
 * @property {Point & {width: number, height: number}} region
 * @property {Record<Layer, string>} exact the region, as PNG
 * @property {Record<Layer, string>} [lossy] the frame as JPEG, if the region is not all of it
 * @property {number} divisor of the JPEG pictures' sides
 */

/** @type {Record<Layer, string>} */
const LAYER_NAMES = { reference: "Reference", distorted: "Encode", map: "Map" };
const CLOSEST_ZOOM = 64;
/** In percent, for an arrow key without and with Shift. */
const WIPE_STEPS = { coarse: 5, fine: 0.5 };

/** @param {string} address */
async function loadImage(address) {
  const image = new Image();
  image.src = address;
  await image.decode();
  return image;
}

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
}

/**
 * Turns a map's gray levels into its colours.
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} palette
 */
function colourMap(canvas, palette) {
  const pixels = penOf(canvas).getImageData(0, 0, canvas.width, canvas.height);
  const { data } = pixels;
  for (let at = 0; at < data.length; at += 4)
    for (let channel = 0, level = data[at]; channel < 3; channel++)
      data[at + channel] = palette[3 * level + channel];
  penOf(canvas).putImageData(pixels, 0, 0);
}

/**
 * The whole frame, with the lossless region in its place.
 * @param {Still} still
 * @param {Layer} layer
 * @param {number[]} palette
 */
async function composeLayer({ width, height, region, exact, lossy }, layer, palette) {
  const canvas = element("canvas", { width: String(width), height: String(height) });
  if (lossy) penOf(canvas).drawImage(await loadImage(lossy[layer]), 0, 0, width, height);
  penOf(canvas).drawImage(await loadImage(exact[layer]), region.x, region.y);
  if (layer === "map") colourMap(canvas, palette);
  return canvas;
}

/** Lengths are in the screen's own pixels, so that a zoom is a whole number of them. */
class Viewer {
  #stage = byId("stage");
  #canvas = /** @type {HTMLCanvasElement} */ (byId("wiped"));
  #overview = /** @type {HTMLCanvasElement} */ (byId("overview"));
  #wipe = /** @type {HTMLInputElement} */ (byId("wipe"));
  /** @type {{still: Still, layers: Record<string, HTMLCanvasElement>} | null} */
  #shown = null;
  /** @type {Still | null} */
  #wanted = null;
  #zoom = 1;
  #middle = { x: 0, y: 0 };

  /** @param {number[]} palette */
  constructor(palette) {
    this.palette = palette;
    const layers = /** @type {Layer[]} */ (Object.keys(LAYER_NAMES));
    this.sides = ["left", "right"].map((side, i) => {
      const choice = new Choice(
        `${side}-layer`,
        (/** @type {Layer} */ l) => LAYER_NAMES[l],
        () => this.#paint(),
      );
      choice.offer(layers, layers[i]);
      return choice;
    });
    this.#listenToControls();
    this.#listenToPointer();
    new ResizeObserver(() => this.#paint()).observe(this.#stage);
    onPrintLayout(() => this.#paint());
  }

  /** @param {Still} still */
  async show(still) {
    this.#wanted = still;
    byId("pixel").textContent = "";
    this.#stage.setAttribute("aria-busy", "true");
    const names = /** @type {Layer[]} */ (Object.keys(LAYER_NAMES));
    const canvases = await Promise.all(
      names.map((name) => composeLayer(still, name, this.palette)),
    );
    if (this.#wanted !== still) return;
    this.#shown = {
      still,
      layers: Object.fromEntries(names.map((name, i) => [name, canvases[i]])),
    };
    this.#showWorst();
    this.#stage.removeAttribute("aria-busy");
  }

  get #still() {
    return /** @type {Still} */ (this.#shown?.still);
  }

  get #room() {
    const { clientWidth, clientHeight } = this.#stage;
    return {
      width: Math.round(clientWidth * devicePixelRatio),
      height: Math.round(clientHeight * devicePixelRatio),
    };
  }

  /** The zoom at which the whole frame shows. */
  get #widestZoom() {
    const zoom = Math.min(
      this.#room.width / this.#still.width,
      this.#room.height / this.#still.height,
    );
    return zoom < 1 ? zoom : Math.min(Math.floor(zoom), CLOSEST_ZOOM);
  }

  /** Near enough that no JPEG shows. */
  #showWorst() {
    const { region, spot } = this.#still;
    const filling = Math.max(this.#room.width / region.width, this.#room.height / region.height);
    this.#zoom = Math.max(Math.ceil(filling), 2);
    const within = (/** @type {"x" | "y"} */ axis, /** @type {"width" | "height"} */ side) => {
      const half = this.#room[side] / this.#zoom / 2;
      return clamp(spot[axis], region[axis] + half, region[axis] + region[side] - half);
    };
    this.#middle = { x: within("x", "width"), y: within("y", "height") };
    this.#paint();
  }

  /**
   * @param {number} direction 1 zooms in, -1 out
   * @param {Point} anchor the pixel that stays in its place
   */
  #stepZoom(direction, anchor = this.#middle) {
    const power = Math.log2(this.#zoom);
    const next = 2 ** (direction > 0 ? Math.floor(power) + 1 : Math.ceil(power) - 1);
    const zoom = clamp(next, this.#widestZoom, CLOSEST_ZOOM);
    const share = this.#zoom / zoom;
    this.#zoom = zoom;
    this.#lookAt({
      x: anchor.x + (this.#middle.x - anchor.x) * share,
      y: anchor.y + (this.#middle.y - anchor.y) * share,
    });
  }

  /** @param {Point} middle */
  #lookAt(middle) {
    this.#middle = middle;
    this.#paint();
  }

  /**
   * @param {number} right in CSS pixels
   * @param {number} down
   */
  #pan(right, down) {
    const scale = devicePixelRatio / this.#zoom;
    this.#lookAt({ x: this.#middle.x + right * scale, y: this.#middle.y + down * scale });
  }

  /** Where the frame's corner is on the canvas. */
  get #origin() {
    return {
      x: Math.round(this.#room.width / 2 - this.#middle.x * this.#zoom),
      y: Math.round(this.#room.height / 2 - this.#middle.y * this.#zoom),
    };
  }

  /** @param {MouseEvent} event */
  #pixelUnder(event) {
    const { left, top } = this.#canvas.getBoundingClientRect();
    return {
      x: ((event.clientX - left) * devicePixelRatio - this.#origin.x) / this.#zoom,
      y: ((event.clientY - top) * devicePixelRatio - this.#origin.y) / this.#zoom,
    };
  }

  /** Keeps the frame in view, and returns the part of it that is. */
  #confine() {
    this.#zoom = clamp(this.#zoom, this.#widestZoom, CLOSEST_ZOOM);
    const [width, height] = /** @type {const} */ (["width", "height"]).map((side) =>
      Math.min(this.#room[side] / this.#zoom, this.#still[side]),
    );
    const x = clamp(this.#middle.x, width / 2, this.#still.width - width / 2);
    const y = clamp(this.#middle.y, height / 2, this.#still.height - height / 2);
    this.#middle = { x, y };
    return { x: x - width / 2, y: y - height / 2, width, height };
  }

  /** @param {Point & {width: number, height: number}} part of the frame */
  #isExact({ x, y, width, height }) {
    const { region } = this.#still;
    const slack = 0.01;
    return (
      Math.min(x - region.x, region.x + region.width - x - width) > -slack &&
      Math.min(y - region.y, region.y + region.height - y - height) > -slack
    );
  }

  #paint() {
    if (!this.#shown || !this.#room.width) return;
    const { still, layers } = this.#shown;
    const seen = this.#confine();
    const { width, height } = Object.assign(this.#canvas, this.#room);
    const [pen, zoom, origin] = [penOf(this.#canvas), this.#zoom, this.#origin];
    const wipe = Math.round((width * this.#wipe.valueAsNumber) / 100);
    pen.imageSmoothingEnabled = zoom < 1;
    pen.imageSmoothingQuality = "high";
    for (const [i, side] of this.sides.entries()) {
      pen.save();
      pen.beginPath();
      pen.rect(i ? wipe : 0, 0, i ? width : wipe, height);
      pen.clip();
      pen.drawImage(
        layers[side.value ?? ""],
        origin.x,
        origin.y,
        still.width * zoom,
        still.height * zoom,
      );
      pen.restore();
    }
    if (still.lossy) this.#outlineRegion();
    byId("handle").style.left = `${this.#wipe.value}%`;
    byId("magnification").textContent = `${Math.round(zoom * 100)}%`;
    byId("fidelity").textContent = this.#describeFidelity(this.#isExact(seen));
    this.#paintOverview(seen);
  }

  /** From outside, so that it hides none of the region. */
  #outlineRegion() {
    const [pen, zoom, origin, { region }] = [
      penOf(this.#canvas),
      this.#zoom,
      this.#origin,
      this.#still,
    ];
    pen.lineWidth = 2;
    for (const [colour, dashes] of /** @type {const} */ ([
      ["#000", []],
      ["#fff", [6, 6]],
    ])) {
      pen.strokeStyle = colour;
      pen.setLineDash(dashes);
      const [left, top] = [origin.x + region.x * zoom, origin.y + region.y * zoom];
      pen.strokeRect(left - 1, top - 1, region.width * zoom + 2, region.height * zoom + 2);
    }
  }

  /** @param {boolean} isExact */
  #describeFidelity(isExact) {
    const shrunk = this.#still.divisor > 1 ? ` at 1/${this.#still.divisor} of the size` : "";
    const lossy = `Lossless only inside the dashed line. The rest is JPEG${shrunk}, which has flaws of its own.`;
    const reduced = this.#zoom < 1 ? " Below 100%, shrinking hides fine damage." : "";
    return (isExact ? "All that you see is lossless." : lossy) + reduced;
  }

  /** @param {Point & {width: number, height: number}} seen */
  #paintOverview({ x, y, width, height }) {
    const [canvas, still] = [this.#overview, this.#still];
    const scale = (canvas.clientWidth * devicePixelRatio) / still.width;
    canvas.width = Math.round(still.width * scale);
    canvas.height = Math.round(still.height * scale);
    const pen = penOf(canvas);
    pen.imageSmoothingQuality = "high";
    pen.drawImage(
      /** @type {HTMLCanvasElement} */ (this.#shown?.layers.map),
      0,
      0,
      canvas.width,
      canvas.height,
    );
    pen.strokeStyle = "#fff";
    pen.lineWidth = 1.5 * devicePixelRatio;
    pen.strokeRect(x * scale, y * scale, width * scale, height * scale);
  }

  /** @param {Point} point */
  #describePixel(point) {
    const [x, y] = [point.x, point.y].map(Math.floor);
    if (!this.#shown || this.#shown.still !== this.#wanted) return "";
    if (!this.#isExact({ x, y, width: 1, height: 1 })) return "";
    const { layers } = this.#shown;
    const rgb = (/** @type {Layer} */ layer) =>
      penOf(layers[layer]).getImageData(x, y, 1, 1).data.slice(0, 3).join(" ");
    return `Pixel ${x}, ${y}\nReference RGB ${rgb("reference")}\nEncode RGB ${rgb("distorted")}`;
  }

  #listenToControls() {
    /** @type {Record<string, () => void>} */
    const buttons = {
      "picture-in": () => this.#stepZoom(1),
      "picture-out": () => this.#stepZoom(-1),
      "picture-worst": () => this.#showWorst(),
      "picture-all": () => {
        this.#zoom = 0;
        this.#paint();
      },
    };
    for (const [id, action] of Object.entries(buttons))
      byId(id).addEventListener("click", () => this.#shown && action());
    this.#wipe.addEventListener("input", () => this.#paint());
    // The slider's own step is small, so that dragging is smooth.
    listenToKeysOf(this.#wipe, ({ key, shiftKey }) => {
      const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[key];
      if (!direction) return undefined;
      return () => {
        this.#wipe.valueAsNumber += direction * WIPE_STEPS[shiftKey ? "fine" : "coarse"];
        this.#paint();
      };
    });

    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      ArrowLeft: () => this.#pan(-64, 0),
      ArrowRight: () => this.#pan(64, 0),
      ArrowUp: () => this.#pan(0, -64),
      ArrowDown: () => this.#pan(0, 64),
      "+": buttons["picture-in"],
      "=": buttons["picture-in"],
      "-": buttons["picture-out"],
      0: buttons["picture-all"],
    };
    listenToKeysOf(this.#stage, (event) => (this.#shown ? keys[event.key] : undefined));
  }

  #listenToPointer() {
    const stage = this.#stage;
    onDrag(byId("handle"), (event) => {
      const { left, width } = stage.getBoundingClientRect();
      this.#wipe.valueAsNumber = (100 * (event.clientX - left)) / width;
      this.#paint();
    });
    onDrag(this.#canvas, (event, last) => {
      this.#pan(last.clientX - event.clientX, last.clientY - event.clientY);
      byId("pixel").textContent = this.#describePixel(this.#pixelUnder(event));
    });
    onDrag(this.#overview, (event) => {
      const { left, top, width } = this.#overview.getBoundingClientRect();
      const scale = (this.#shown?.still.width ?? 0) / width;
      this.#lookAt({ x: (event.clientX - left) * scale, y: (event.clientY - top) * scale });
    });
    stage.addEventListener("pointermove", (event) => {
      byId("pixel").textContent = this.#describePixel(this.#pixelUnder(event));
    });

    // A touchpad sends many small steps, which add up to one of ours.
    let turned = 0;
    const onWheel = (/** @type {WheelEvent} */ event) => {
      if (!this.#shown || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      turned += event.deltaY;
      if (Math.abs(turned) < 40) return;
      this.#stepZoom(-turned, this.#pixelUnder(event));
      turned = 0;
    };
    stage.addEventListener("wheel", onWheel, { passive: false });
  }
}
