// Runs inside the side panel.
import type { RenderMessage, PanelMessage, PictureKind } from "../protocol";
import { createHtmlElement } from "./dom";
import { drawGraph } from "./graph";
import { drawStorage } from "./storage";

const TABS: Record<PictureKind, { tabLabel: string; placeholder: string }> = {
  cfg: { tabLabel: "Control flow", placeholder: "Move the cursor into a function." },
  storage: {
    tabLabel: "Storage",
    placeholder: "Move the cursor into a FIR function that uses COMMON or EQUIVALENCE.",
  },
  tbaa: {
    tabLabel: "TBAA",
    placeholder: "Move the cursor into a function whose accesses have TBAA tags.",
  },
};

const vscodeApi = acquireVsCodeApi();
const postToExtension = (message: PanelMessage) => vscodeApi.postMessage(message);
let renderedJson = "";

function renderPanel({ kind, picture }: RenderMessage): void {
  const tabs = Object.entries(TABS).map(([tabKind, { tabLabel }]) =>
    createHtmlElement(
      "button",
      { "data-kind": tabKind, "aria-pressed": String(tabKind === kind) },
      tabLabel,
    ),
  );
  const sections = [
    ...picture.graphs.map((graph) => drawGraph(graph, kind === "tbaa" ? "LR" : "TB")),
    ...picture.maps.map(drawStorage),
  ];
  document.querySelector("nav")?.replaceChildren(...tabs);
  const placeholder = createHtmlElement("p", { class: "legend" }, TABS[kind].placeholder);
  document
    .querySelector("main")
    ?.replaceChildren(...(sections.length > 0 ? sections : [placeholder]));
  document.querySelector(".current")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function handleActivation({ target }: Event): void {
  const control = target instanceof Element ? target.closest("[data-line], [data-kind]") : null;
  const [line, kind] = [control?.getAttribute("data-line"), control?.getAttribute("data-kind")];
  if (line) postToExtension({ type: "jump", line: Number(line) });
  if (kind) postToExtension({ type: "show", kind: kind as PictureKind });
}

window.addEventListener("message", ({ data }: MessageEvent<RenderMessage>) => {
  const json = JSON.stringify(data);
  if (json !== renderedJson) renderPanel(data);
  renderedJson = json;
});
document.addEventListener("click", handleActivation);
document.addEventListener("keydown", (event) => event.key === "Enter" && handleActivation(event));
postToExtension({ type: "ready" });
