// Draws the byte map of a COMMON block or an equivalence.
import type { Member, StorageMap } from "../protocol";
import { createHtmlElement, getLinkAttributes } from "./dom";

/** The number of `colorN` classes in the style sheet. */
const SUBSET_COLOR_COUNT = 6;

export function drawStorage(map: StorageMap): HTMLElement {
  const rows = map.subsets.flatMap(({ first_byte, last_byte, tag }, subset) => {
    const members = map.members.filter((member) => member.subset === subset);
    const heading = createHtmlElement(
      "h3",
      {},
      `bytes ${first_byte} to ${last_byte}`,
      createHtmlElement("span", {}, tag ?? "no TBAA tag"),
    );
    const memberRows = members.map((member) => drawMember(member, map.size));
    return createHtmlElement(
      "div",
      { class: `subset color${subset % SUBSET_COLOR_COUNT}` },
      heading,
      ...memberRows,
    );
  });
  const zeroSizeRows = map.members
    .filter((member) => member.subset === null)
    .map((member) => drawMember(member, map.size));
  const summary = `${map.size} bytes, as declared in ${map.function}. Members of different subsets never overlap.`;
  return createHtmlElement(
    "section",
    {},
    createHtmlElement("h2", {}, map.storage),
    createHtmlElement("p", { class: "legend" }, summary),
    ...rows,
    ...zeroSizeRows,
  );
}

function drawMember(
  { name, type, offset, size, line, target, current }: Member,
  storageSize: number,
): HTMLElement {
  const bar = createHtmlElement("div", { class: "bar" });
  bar.style.marginLeft = `${(100 * offset) / storageSize}%`;
  bar.style.width = `${(100 * size) / storageSize}%`;
  return createHtmlElement(
    "div",
    { class: current ? "member current" : "member", title: type, ...getLinkAttributes(line) },
    createHtmlElement("span", { class: "name" }, target ? `${name} (TARGET)` : name),
    createHtmlElement("div", { class: "track" }, bar),
    createHtmlElement(
      "span",
      { class: "bytes" },
      size > 0 ? `${offset}–${offset + size - 1}` : "no bytes",
    ),
  );
}
