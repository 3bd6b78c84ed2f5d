// Pans and zooms the plot with the pointer, the wheel and the keyboard.

interface Point {
  x: number;
  y: number;
}

const [MIN_ZOOM, MAX_ZOOM] = [0.5, 200];
export const ZOOM_STEP = 1.5;
const PAN_STEP_PIXELS = 40;
/** The wheel distance that zooms by a factor of e. */
const WHEEL_PIXELS_PER_LOG_ZOOM = 400;

export class Camera {
  readonly #viewport: SVGElement;
  readonly #onMove: () => void;
  #zoom = 1;
  #offset: Point = { x: 0, y: 0 };

  constructor(viewport: SVGElement, onMove: () => void) {
    this.#viewport = viewport;
    this.#onMove = onMove;
    this.#addPointerListeners();
    this.#addKeyListener();
  }

  /** Applies the zoom and the offset to a point. Input and output are in viewport pixels. */
  transformPoint({ x, y }: Point): Point {
    return { x: x * this.#zoom + this.#offset.x, y: y * this.#zoom + this.#offset.y };
  }

  resetView(): void {
    this.#setTransform(1, { x: 0, y: 0 });
  }

  zoomBy(factor: number, center?: Point): void {
    const { x, y } = center ?? { x: this.#viewport.clientWidth / 2, y: this.#viewport.clientHeight / 2 };
    const zoom = Math.min(Math.max(this.#zoom * factor, MIN_ZOOM), MAX_ZOOM);
    const ratio = zoom / this.#zoom;
    this.#setTransform(zoom, { x: x - (x - this.#offset.x) * ratio, y: y - (y - this.#offset.y) * ratio });
  }

  #panBy(x: number, y: number): void {
    this.#setTransform(this.#zoom, { x: this.#offset.x + x, y: this.#offset.y + y });
  }

  #setTransform(zoom: number, offset: Point): void {
    this.#zoom = zoom;
    this.#offset = offset;
    this.#onMove();
  }

  #addPointerListeners(): void {
    const viewport = this.#viewport;
    let lastPosition: Point = { x: 0, y: 0 };
    viewport.addEventListener("pointerdown", (event) => {
      if (!event.isPrimary || event.button !== 0) return;
      viewport.setPointerCapture(event.pointerId);
      lastPosition = { x: event.clientX, y: event.clientY };
    });
    viewport.addEventListener("pointermove", ({ pointerId, isPrimary, clientX: x, clientY: y }) => {
      if (!isPrimary || !viewport.hasPointerCapture(pointerId)) return;
      this.#panBy(x - lastPosition.x, y - lastPosition.y);
      lastPosition = { x, y };
    });
    const onWheel = (event: WheelEvent): void => {
      event.preventDefault();
      const { left, top } = viewport.getBoundingClientRect();
      this.zoomBy(Math.exp(-event.deltaY / WHEEL_PIXELS_PER_LOG_ZOOM), {
        x: event.clientX - left,
        y: event.clientY - top,
      });
    };
    viewport.addEventListener("wheel", onWheel, { passive: false });
  }

  #addKeyListener(): void {
    const actions: Record<string, () => void> = {
      ArrowLeft: () => this.#panBy(PAN_STEP_PIXELS, 0),
      ArrowRight: () => this.#panBy(-PAN_STEP_PIXELS, 0),
      ArrowUp: () => this.#panBy(0, PAN_STEP_PIXELS),
      ArrowDown: () => this.#panBy(0, -PAN_STEP_PIXELS),
      "+": () => this.zoomBy(ZOOM_STEP),
      "=": () => this.zoomBy(ZOOM_STEP),
      "-": () => this.zoomBy(1 / ZOOM_STEP),
      "0": () => this.resetView(),
    };
    this.#viewport.addEventListener("keydown", (event) => {
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
  }
}
