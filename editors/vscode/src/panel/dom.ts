// Builds elements. Text from the user's file only ever becomes a text node.

type Attributes = Record<string, string | number | null>;
type Child = Node | string;

function populateElement<E extends Element>(
  element: E,
  attributes: Attributes,
  children: Child[],
): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null) element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

export function createHtmlElement(
  tag: string,
  attributes: Attributes,
  ...children: Child[]
): HTMLElement {
  return populateElement(document.createElement(tag), attributes, children);
}

export function createSvgElement(
  tag: string,
  attributes: Attributes,
  ...children: Child[]
): SVGElement {
  return populateElement(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/** The attributes that make an element a link to `line`, for mouse and keyboard. */
export function getLinkAttributes(line: number | null): Attributes {
  return line === null ? {} : { "data-line": line, tabindex: 0, role: "link" };
}

const canvasContext = document.createElement("canvas").getContext("2d");

/** The width of `text` in the panel's code font. */
export function measureTextWidth(text: string): number {
  if (!canvasContext) return text.length * 8;
  canvasContext.font = `12px ${getComputedStyle(document.body).getPropertyValue("--vscode-editor-font-family")}`;
  return canvasContext.measureText(text).width;
}

export function truncateText(text: string, maxLength: number): string {
  const characters = [...text];
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join("")}…` : text;
}
