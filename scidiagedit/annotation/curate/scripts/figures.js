// The two figures: side by side or flipped, zoomed together, with an outline around each change.

import { $, address, make, redraw } from "./dom.js";

const SIDES = ["before", "after"], ZOOM_STEP = 1.5, MOST_ZOOM = 8;
const panes = $("panes");
let view, wording, mode = "both", side = "before", zoom = 1;

export const picture = (shown, name) => address("/picture", { id: shown.row.id, side: name, figures: shown.seen.figures });

export function drawFigures(shown = view, worded = wording) {
  if (shown.row.id !== view?.row.id) [side, zoom] = ["before", 1];
  [view, wording] = [shown, worded];
  const names = mode === "sources" ? SIDES.flatMap((name) => [`${name}.source`, name]) : SIDES;
  redraw(panes, [view.row.id, view.seen, names], () => names.map(pane));
  // Both stay laid out while they are flipped, so that they keep one scroll position.
  for (const [at, figure] of [...panes.children].entries()) {
    figure.style.gridArea = mode === "flip" ? "1 / 1" : "";
    figure.style.visibility = mode === "flip" && names[at] !== side ? "hidden" : "";
  }
  for (const mark of panes.querySelectorAll(".mark")) mark.classList.toggle("aside", mark.change in wording.set_aside);
  for (const each of $("modes").children) each.ariaPressed = String(each.value === mode);
  panes.style.setProperty("--zoom", zoom);
  arrange();
}

// Light up some changes, in the figures and in the instruction.
export function light(ids) {
  for (const each of document.querySelectorAll(".mark, .change")) each.classList.toggle("lit", ids.includes(each.change));
  const lit = view?.changes.filter((change) => ids.includes(change.id)) ?? [];
  $("pointed").textContent = lit.map((change) => `${change.id} ${change.sentence}`).join("  ");
}

function pane(name) {
  const [which, isSource] = name.split("."), title = which === "before" ? "Before" : "After";
  const caption = mode === "sources" ? `${title}: ${isSource ? "the author's file" : "the SVG"}` : title;
  let content = make("p", { className: "canvas small" }, "None was kept. An SVG source is used as it is.");
  if (!isSource || view.sources.includes(which)) {
    const image = make("img", { src: picture(view, name), alt: caption });
    content = make("div", { className: "canvas" }, image, mode === "sources" ? [] : marks(which));
    image.onload = () => {
      content.style.setProperty("--shape", image.naturalWidth / image.naturalHeight);
      arrange();
    };
    image.onerror = () => content.replaceChildren("This figure could not be drawn. Reload the page to try again.");
  }
  const window = make("div", { className: "window", onscroll: () => follow(window) }, content);
  return make("figure", {}, make("figcaption", {}, caption), window);
}

// The smallest come last, so that each can be pointed at.
function marks(which) {
  const area = ([, [x0, y0, x1, y1]]) => (x1 - x0) * (y1 - y0);
  const places = view.changes.flatMap((change) => change[which].map((box) => [change, box]));
  return places.sort((a, b) => area(b) - area(a)).map(([{ id, left }, [x0, y0, x1, y1]]) => make("span", {
    className: left ? "mark left" : "mark",
    change: id,
    style: `inset: ${100 * y0}% ${100 * (1 - x1)}% ${100 * (1 - y1)}% ${100 * x0}%`,
    onmouseenter: () => light([id]),
    onmouseleave: () => light([]),
    onclick: () => [...document.querySelectorAll(".change")].find((row) => row.change === id)?.scrollIntoView({ block: "center" }),
  }));
}

// In a row or in a column, whichever shows them larger.
function arrange() {
  const image = panes.querySelector("img"), shape = image?.naturalWidth / image?.naturalHeight || 1;
  const [width, height] = [panes.clientWidth, panes.clientHeight];
  const isRow = Math.min(width / 2, height * shape) > Math.min(width, height * shape / 2);
  panes.style.setProperty("--columns", mode === "sources" || (mode === "both" && isRow) ? 2 : 1);
}

function follow(leader) {
  if (leader.followed === `${leader.scrollLeft} ${leader.scrollTop}`) return;
  for (const other of panes.querySelectorAll(".window")) {
    other.scrollLeft = leader.scrollLeft * other.scrollWidth / leader.scrollWidth;
    other.scrollTop = leader.scrollTop * other.scrollHeight / leader.scrollHeight;
    other.followed = `${other.scrollLeft} ${other.scrollTop}`;
  }
}

function zoomTo(wanted) {
  const window = panes.querySelector(".window");
  if (!window) return;
  const x = (window.scrollLeft + window.clientWidth / 2) / window.scrollWidth;
  const y = (window.scrollTop + window.clientHeight / 2) / window.scrollHeight;
  zoom = Math.min(MOST_ZOOM, Math.max(1, wanted));
  drawFigures();
  window.scrollTo(x * window.scrollWidth - window.clientWidth / 2, y * window.scrollHeight - window.clientHeight / 2);
}

$("modes").onclick = ({ target: { value } }) => {
  if (!value || !view) return;
  if (value === "flip" && mode === "flip") side = side === "before" ? "after" : "before";
  mode = value;
  drawFigures();
};
$("larger").onclick = () => zoomTo(zoom * ZOOM_STEP);
$("smaller").onclick = () => zoomTo(zoom / ZOOM_STEP);
$("fit").onclick = () => zoomTo(1);
$("marks").onclick = () => { $("marks").ariaPressed = String(!panes.classList.toggle("unmarked")); };
new ResizeObserver(arrange).observe(panes);
