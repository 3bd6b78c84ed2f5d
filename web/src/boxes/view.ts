// The box view: holds the scene of the selected mention, and connects the plot, the legend and the dimension
// chart.

import { addClickListener, createButton, createElement, getElement } from "../page/dom.js";
import { formatPercent, truncateText } from "../page/format.js";
import { showNotice } from "../page/notice.js";
import type { Model } from "../state/model.js";
import { type AppStore, getEntityStatus } from "../state/state.js";
import { coalesceCalls } from "../state/store.js";
import { Camera, ZOOM_STEP } from "./camera.js";
import { countViolatedDimensions, drawDimensionChart } from "./dimension-chart.js";
import { computeProjectedContainment, type Projection } from "./geometry.js";
import { drawPlot, formatBoxName, getColorAttributes } from "./plot.js";
import { computeProjectionError, findBestProjection } from "./projection.js";
import { buildScene, type NamedBox, type Scene } from "./scene.js";
import { mountSearch } from "./search.js";

interface ViewState {
  model: Model;
  scene: Scene;
  bestProjection: Projection;
  projection: Projection;
  /** The box that the dimension chart compares the mention with. */
  comparedBox: NamedBox;
}

export function mountBoxView(store: AppStore): void {
  const [plot, chart] = [getElement<SVGElement>("plot"), getElement<SVGElement>("dimension-chart")];
  const axisSelects = [
    getElement<HTMLSelectElement>("x-dimension"),
    getElement<HTMLSelectElement>("y-dimension"),
  ] as const;
  const camera = new Camera(plot, redrawPlot);
  let view: ViewState | undefined;
  let searchedNames: readonly string[] = [];

  const refreshScene = coalesceCalls(async () => {
    const { model, inspectedEntity, activeTab } = store.state;
    if (activeTab !== "boxes") return;
    if (!model || !inspectedEntity?.box) return setView(undefined);
    try {
      const scene = await buildScene(model.typer, inspectedEntity, inspectedEntity.box, searchedNames);
      const comparedBox = scene.namedBoxes.find(({ name }) => name === inspectedEntity.nearest) as NamedBox;
      const bestProjection = findBestProjection(scene);
      setView({ model, scene, bestProjection, projection: bestProjection, comparedBox });
    } catch (error) {
      if (model === store.state.model) showNotice("Could not draw the boxes.", error);
    }
  });

  function setView(nextView: ViewState | undefined): void {
    view = nextView;
    getElement("box-view").hidden = !view;
    getElement("no-boxes").hidden = Boolean(view);
    getElement("no-boxes").textContent =
      store.state.model?.hasBoxes === false
        ? "This model has no boxes. “sortal train --add-labels” gives it some."
        : "A mention is a box, and so is each type. Choose a mention to see where it lies.";
    if (!view) return;
    const { scene, model, projection } = view;
    for (const axisSelect of axisSelects)
      axisSelect.replaceChildren(...scene.mention.min.map((_, index) => new Option(String(index + 1))));
    getElement("box-legend").replaceChildren(
      ...scene.namedBoxes.map((namedBox) => createLegendItem(namedBox, model)),
    );
    setProjection(projection);
  }

  function createLegendItem(namedBox: NamedBox, { palette }: Model): HTMLElement {
    const percentage = createElement(
      "span",
      { class: "numeric" },
      formatPercent(namedBox.mentionContainment),
    );
    const compareButton = createButton(
      { title: namedBox.name },
      () => setComparedBox(namedBox),
      createElement("span", {}, formatBoxName(namedBox)),
      percentage,
    );
    const item = createElement("li", getColorAttributes(namedBox, palette), compareButton);
    if (searchedNames.includes(namedBox.name)) {
      const removeBox = (): void => {
        setSearchedNames(searchedNames.filter((name) => name !== namedBox.name));
        getElement("box-name").focus();
      };
      item.append(createButton({ "aria-label": `Remove ${namedBox.name}` }, removeBox, "×"));
    }
    return item;
  }

  function setSearchedNames(names: readonly string[]): void {
    searchedNames = names;
    refreshScene();
  }

  function setProjection(projection: Projection): void {
    if (!view) return;
    view.projection = projection;
    [axisSelects[0].selectedIndex, axisSelects[1].selectedIndex] = projection;
    const isBest =
      projection.every((dimension) => view?.bestProjection.includes(dimension)) &&
      projection[0] !== projection[1];
    const errorText = `off by ${Math.round(100 * computeProjectionError(view.scene, projection))} points on average`;
    getElement("projection-error").textContent = isBest
      ? `The truest plane: ${errorText}`
      : `This plane is ${errorText}`;
    getElement("best-projection").hidden = isBest;
    camera.resetView();
    setComparedBox(view.comparedBox);
    highlightBox(undefined);
  }

  function setComparedBox(namedBox: NamedBox): void {
    if (!view) return;
    view.comparedBox = namedBox;
    const { scene, projection, model } = view;
    for (const item of getElement("box-legend").children) {
      item.firstElementChild?.setAttribute(
        "aria-pressed",
        String(item.getAttribute("data-name") === namedBox.name),
      );
    }
    chart.style.setProperty("--hue", String(namedBox.isType ? model.palette.getHue(namedBox.name) : 0));
    chart.classList.toggle("type-color", namedBox.isType);
    drawDimensionChart(chart, scene.mention, namedBox.box, projection);
    const violationCount = countViolatedDimensions(scene.mention, namedBox.box);
    getElement("chart-caption").replaceChildren(
      `${truncateText(scene.entity.text, 30)} `,
      createElement("span", { class: "violation" }, "sticks out"),
      ` of ${formatBoxName(namedBox)} in ${violationCount} of ${scene.mention.min.length} dimensions`,
    );
  }

  function highlightBox(target: EventTarget | null | undefined): void {
    if (!view) return;
    const { scene, projection } = view;
    const name =
      target instanceof Element ? target.closest("[data-name]")?.getAttribute("data-name") : undefined;
    const namedBox = scene.namedBoxes.find((other) => other.name === name);
    for (const element of getElement("box-view").querySelectorAll("[data-name]")) {
      element.classList.toggle("highlighted", element.getAttribute("data-name") === name);
    }
    getElement("containment-text").textContent = namedBox
      ? `${namedBox.name} holds ${formatPercent(namedBox.mentionContainment)} of the mention. This plane shows ${formatPercent(computeProjectedContainment(scene.mention, namedBox.box, projection))}.`
      : `Percentages: how much of the mention a box holds, over all ${scene.mention.min.length} dimensions.`;
  }

  function redrawPlot(): void {
    if (view && plot.clientWidth > 0) drawPlot(plot, view.scene, view.projection, camera, view.model.palette);
  }

  for (const type of ["pointerover", "focusin"])
    getElement("box-view").addEventListener(type, ({ target }) => highlightBox(target));
  getElement("box-view").addEventListener("pointerleave", () => highlightBox(undefined));
  for (const axisSelect of axisSelects)
    axisSelect.addEventListener("change", () =>
      setProjection([axisSelects[0].selectedIndex, axisSelects[1].selectedIndex]),
    );
  chart.addEventListener("click", ({ target }) => {
    const column = (target as Element).closest<SVGElement>("[data-dimension]");
    const dimension = Number(column?.dataset.dimension);
    if (column && view && !view.projection.includes(dimension))
      setProjection([dimension, view.projection[0]]);
  });
  addClickListener("best-projection", () => {
    if (view) setProjection(view.bestProjection);
    axisSelects[0].focus();
  });
  addClickListener("zoom-in", () => camera.zoomBy(ZOOM_STEP));
  addClickListener("zoom-out", () => camera.zoomBy(1 / ZOOM_STEP));
  addClickListener("zoom-fit", () => camera.resetView());
  new ResizeObserver(redrawPlot).observe(plot);
  mountSearch(store, (name) =>
    store.state.model?.typer.box(name).then(
      () => setSearchedNames([...searchedNames.filter((other) => other !== name), name].slice(-4)),
      (error: unknown) => showNotice("Could not draw that box.", error),
    ),
  );

  store.watch(["activeTab", "inspectedEntity"], refreshScene);
  store.watch(["inspectedEntity", "threshold", "isClosedSet"], (state) => {
    plot.classList.toggle(
      "unknown-mention",
      Boolean(state.inspectedEntity && getEntityStatus(state.inspectedEntity, state) !== "known"),
    );
  });
}
