// Element builders. Strings always become text nodes, so user input and model output are never parsed as
// HTML.

type Attributes = Record<string, string | number | undefined>;
export type Child = Node | string;

export function getElement<T extends Element = HTMLElement>(id: string): T {
  const element = document.querySelector<T>(`#${id}`);
  if (!element) throw new Error(`index.html has no #${id}`);
  return element;
}

export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return populateElement(document.createElement(tag), attributes, children);
}

export function createSvgElement(
  tag: keyof SVGElementTagNameMap,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElement {
  return populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function createButton(
  attributes: Attributes,
  listener: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const element = createElement("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", listener);
  return element;
}

export function addClickListener(id: string, listener: () => void): void {
  getElement(id).addEventListener("click", listener);
}

/**
 * Names that start with `--` are set as custom properties, since the content security policy forbids `style`
 * attributes.
 */
function populateElement<T extends HTMLElement | SVGElement>(
  element: T,
  attributes: Attributes,
  children: Child[],
): T {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}
