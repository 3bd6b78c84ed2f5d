// The threshold slider, with a rug plot of the entities' unknown probabilities, and the closed-set switch.

import { createElement, getElement } from "../page/dom.js";
import { formatPercent } from "../page/format.js";
import type { AppStore } from "../state/state.js";

export function mountThresholdControls(store: AppStore): void {
  const [slider, closedSetSwitch] = [
    getElement<HTMLInputElement>("threshold"),
    getElement<HTMLInputElement>("closed-set"),
  ];
  slider.addEventListener("input", () => store.set({ threshold: slider.valueAsNumber }));
  closedSetSwitch.addEventListener("change", () => store.set({ isClosedSet: closedSetSwitch.checked }));

  store.watch(["threshold", "isClosedSet"], ({ threshold, isClosedSet }) => {
    slider.valueAsNumber = threshold;
    slider.setAttribute("aria-valuetext", formatPercent(threshold));
    getElement("threshold-value").textContent = formatPercent(threshold);
    closedSetSwitch.checked = isClosedSet;
  });

  store.watch(["entities"], ({ entities }) => {
    const probabilities = new Set(entities.map(({ unknown }) => unknown.toFixed(2)));
    getElement("rug-plot").replaceChildren(
      ...[...probabilities].map((probability) => createElement("i", { "--position": probability })),
    );
  });
}
