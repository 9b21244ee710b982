// A click on a picture of `viewer.html` opens it with the others of its group. They lie on top of each other, so a flip
// keeps the zoom and the place, and only what differs moves.
const viewer = document.querySelector("dialog.viewer");
const [tabs, stage, stack, brief] = [".tabs", ".stage", ".stack", "details"].map((part) => viewer.querySelector(part));
const [smaller, larger] = viewer.querySelectorAll(".zoom");
const ZOOM_STEP = 1.6;
const MOST_STEPS = 4;
let shown = 0;
let steps = 0;

function show(index) {
  shown = (index + tabs.children.length) % tabs.children.length;
  [...tabs.children].forEach((tab, at) => {
    tab.setAttribute("aria-pressed", at === shown);
    stack.children[at].style.visibility = at === shown ? "visible" : "hidden";
  });
}

function zoom(wanted) {
  const [before, width, height] = [stack.getBoundingClientRect(), stage.clientWidth, stage.clientHeight];
  const middle = stage.getBoundingClientRect();
  const x = (middle.x + width / 2 - before.x) / before.width;
  const y = (middle.y + height / 2 - before.y) / before.height;
  steps = Math.max(0, Math.min(MOST_STEPS, wanted));
  stack.style.setProperty("--zoom", ZOOM_STEP ** steps);
  stage.scrollTo(x * stack.offsetWidth - width / 2, y * stack.offsetHeight - height / 2);
  smaller.ariaDisabled = steps === 0;
  larger.ariaDisabled = steps === MOST_STEPS;
}

async function open(clicked) {
  const group = clicked.closest("[data-pictures]");
  const pictures = [...group.querySelectorAll("button.picture")];
  const images = pictures.map((picture) => picture.querySelector("img"));
  await Promise.allSettled(images.map((image) => image.decode()));
  tabs.replaceChildren(...images.map((image, at) =>
    Object.assign(document.createElement("button"), { textContent: image.alt, onclick: () => show(at) })));
  stack.replaceChildren(...pictures.map((picture) => picture.firstElementChild.cloneNode(true)));
  stack.style.setProperty("--aspect", Math.min(...images.map((image) => image.naturalWidth / image.naturalHeight || 1)));
  brief.lastElementChild.textContent = group.querySelector(".instruction").textContent;
  show(pictures.indexOf(clicked));
  viewer.showModal();
  // On a phone the whole figure is no larger here than on the page, so it opens enlarged.
  zoom(0);
  if (stack.offsetWidth < clicked.offsetWidth * 1.25) zoom(1);
}

for (const picture of document.querySelectorAll("button.picture")) picture.onclick = () => open(picture);
smaller.onclick = () => zoom(steps - 1);
larger.onclick = () => zoom(steps + 1);
viewer.querySelector(".close").onclick = () => viewer.close();
viewer.addEventListener("keydown", (event) => {
  const flip = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const step = { "-": -1, "+": 1, "=": 1 }[event.key];
  // In the picture itself, the arrow keys scroll.
  if (event.ctrlKey || event.metaKey || event.altKey || !(step || (flip && event.target !== stage))) return;
  event.preventDefault();
  if (flip) show(shown + flip);
  else zoom(steps + step);
});
