// The open pair: what is shown of it, and what each control does.

import { $, address, button, counted, link, make, notice, redraw, same } from "./dom.js";
import { drawFigures, picture } from "./figures.js";
import { drawList, neighbour, rows } from "./list.js";
import { PREFIX, adopt, flush, forget, inTurn, outbox, pending, put, request, waiting } from "./outbox.js";
import { addSentence, drawWording, textOf } from "./wording.js";

const NAMES = {
  decision: "decision", wording: "instruction", checklist: "checklist", note: "note",
  accurate: "answer on accuracy", faithful: "answer on the SVGs",
};
const MOST_STEPS = 200;
const steps = JSON.parse(sessionStorage.getItem(`${PREFIX}steps`)) ?? { undo: [], redo: [] };
const narrow = matchMedia("(max-width: 899px)");
// `typing` is the field whose keystrokes are one step to undo, and `news` a message about the last thing done.
let view, typing, news;

const valueOf = (name) => (pending(view.row.id, name) ?? { value: view.fields[name] }).value;
const shownOf = (name) => valueOf(name) ?? view.drafted[name];
const wanted = () => decodeURIComponent(location.hash.slice(1));
const isOpen = () => view?.row.id === wanted();

function remember(stack, step) {
  steps[stack] = [...steps[stack], ...(step ? [step] : [])].slice(-MOST_STEPS);
  sessionStorage.setItem(`${PREFIX}steps`, JSON.stringify(steps));
}

function write(name, value, seen = view.seen) {
  const id = view.row.id, earlier = pending(id, name);
  put({ id, name, value, seen, was: earlier ? earlier.was : view.fields[name], conflict: earlier?.conflict });
}

const stepBack = (name) => ({ id: view.row.id, name, value: valueOf(name), seen: view.seen });

function set(name, value, typedIn) {
  if (!isOpen() || same(value, valueOf(name))) return;
  const step = typedIn && typedIn === typing ? null : stepBack(name);
  [typing, news, steps.redo] = [typedIn, null, []];
  write(name, value);
  if (!typedIn) flush();
  remember("undo", step);
  draw();
}

async function travel(from, to) {
  const step = steps[from].at(-1);
  if (!step) return;
  history.pushState(null, "", link(step.id));
  await open();
  if (view?.row.id !== step.id || steps[from].at(-1) !== step) return;
  steps[from].pop();
  remember(to, stepBack(step.name));
  write(step.name, step.value, step.seen);
  news = `The ${NAMES[step.name]} is back as it was.`;
  flush();
  draw([step.name]);
}

async function open() {
  const id = wanted();
  if (view?.row.id !== id) $("work").inert = true;
  await flush();
  try {
    await inTurn(async () => {
      if (id !== wanted()) return;
      const answer = await request(address("/pair", { id }));
      if (id !== wanted()) return;
      if (id === view?.row.id) return accept(answer, []);
      [view, typing, news] = [answer, null, null];
      rows.set(id, view.row);
      $("message").value = localStorage.getItem(`${PREFIX}message:${id}`) ?? "";
      $("work").scrollTo(0, 0);
      if (narrow.matches) showList(false);
      draw(Object.keys(NAMES));
    });
    prefetch(neighbour(id, 1));
  } catch (error) {
    news = `${id} cannot be opened: ${error.message}`;
    if (view) history.replaceState(null, "", link(view.row.id));
    drawStanding();
  }
  $("work").inert = !isOpen();
}

async function prefetch(id) {
  const next = id && await request(address("/pair", { id })).catch(() => null);
  if (next) for (const side of ["before", "after"]) new Image().src = picture(next, side);
}

function accept(answer, sent) {
  rows.set(answer.row.id, answer.row);
  if (answer.row.id !== view?.row.id) return drawList();
  const differs = (name) => !sent.includes(name) && !pending(view.row.id, name) && !same(answer.fields[name], view.fields[name]);
  const changed = Object.keys(NAMES).filter(differs);
  if (changed.length) news = `The ${changed.map((name) => NAMES[name]).join(" and the ")} changed elsewhere. You now see what is saved.`;
  view = answer;
  draw(changed);
}

// A field that is being typed in is left alone, unless it is among the `replaced`.
function draw(replaced = []) {
  document.title = `${view.row.id} · Curate`;
  $("task").textContent = view.row.id;
  $("paper").textContent = view.paper.filter(Boolean).join(" · ");
  for (const each of $("decision").children) each.ariaPressed = String(each.value === (valueOf("decision") ?? ""));
  for (const name of ["note", "checklist", "accurate", "faithful"]) {
    if (replaced.includes(name) || document.activeElement !== $(name)) $(name).value = shownOf(name) ?? "";
  }
  drawWording(view, shownOf("wording"), (wording, typedIn) => set("wording", wording, typedIn));
  drawFigures(view, shownOf("wording"));
  redraw($("captions"), view.captions, () => Object.entries(view.captions).map(([side, text]) => make("p", {}, `${side}: ${text || "none"}`)));
  redraw($("supplied"), view.supplied, () => Object.entries(view.supplied).map(([name, src]) =>
    make("figure", {}, make("figcaption", {}, `Supplied: ${name}`), make("img", { src, alt: name }))));
  const warnings = [
    view.barred && `No instruction can complete this pair: ${view.barred}.`,
    view.newer && `The text that you reviewed still applies. The draft has since become: ${view.seen.draft}`,
    view.unchecked.length && `It gets no checks while nothing checks this:\n${view.unchecked.join("\n")}`,
    view.looks.length && `These are checked, but their sentences may not say so:\n${view.looks.join("\n")}`,
    ...view.beyond.map((text) => `This may ask for more than its checks test. If so, give that a sentence of its own:\n${text}`),
    ...Object.entries(view.unsaid).map(([id, words]) => `The checks of ${id} demand words that its sentence does not give: ${words.join(", ")}`),
  ].filter(Boolean);
  redraw($("warnings"), warnings, () => warnings.map((text) => notice(text)));
  redraw($("chat"), view.chat, () => view.chat.map(turn));
  drawList(view.row.id);
  drawStanding();
}

function outcome({ row, left_out_if_kept: ifKept }) {
  const scored = `${counted(row.checks, "check")} and ${counted(row.questions, "question")}`;
  if (!row.left_out) return [`Will be exported with ${scored}.`, row.checks ? "good" : "warn"];
  const hope = ifKept ? "" : ` If you keep it, it will be exported with ${scored}.`;
  const reason = !ifKept && row.left_out === row.held_back ? "it was held back" : row.left_out;
  return [`${row.decision === "keep" ? "Kept, but not" : "Not"} exported: ${reason}.${hope}`, "warn"];
}

function drawStanding() {
  if (view) [$("outcome").textContent, $("outcome").className] = outcome(view);
  const stuck = [...waiting.values()].filter((entry) => entry.mistake || entry.conflict);
  $("saving").textContent = outbox.trouble || stuck.length ? "Not saved" : waiting.size ? "Saving" : "Saved";
  for (const stack of ["undo", "redo"]) $(stack).disabled = !steps[stack].length;
  const safety = outbox.stored ? "This browser keeps your work, and will try again." : "Keep this page open.";
  redraw($("alerts"), [outbox.trouble, news, stuck, view?.row.id], () => [
    outbox.trouble && notice(`Not saved: ${outbox.trouble} ${safety}`),
    news && notice(news),
    stuck.map(obstacle),
  ]);
}

function obstacle(entry) {
  const { id, name, conflict } = entry, what = `Your ${NAMES[name]}`;
  if (id !== view?.row.id) return notice(`${what} for `, make("a", { href: link(id) }, id), " is not saved.");
  const giveUp = () => {
    remember("undo", stepBack(name));
    forget(entry);
    draw([name]);
  };
  if (!conflict) {
    return notice(`${what} is not saved: ${entry.mistake}.`, button("Show", () => $(name).focus()), button("Discard", giveUp));
  }
  const insist = () => {
    remember("undo", { ...stepBack(name), value: conflict.theirs });
    put({ ...entry, was: conflict.theirs, conflict: null });
    flush();
  };
  const theirs = conflict.theirs?.sentences ? textOf(conflict.theirs) : conflict.theirs ?? "(nothing of a curator's)";
  return notice(`${what} is not saved, since it was changed elsewhere to: ${theirs}`, button("Use mine", insist), button("Use theirs", giveUp));
}

function turn({ said, reply, changes, wording, checklist }) {
  const use = () => {
    if (wording) set("wording", wording);
    if (checklist !== null) set("checklist", checklist);
  };
  return make(
    "div", {}, make("p", { className: "muted" }, said), make("p", {}, reply),
    wording && make("p", {}, `Proposed instruction: ${textOf(wording)}`),
    checklist !== null && make("p", {}, `Proposed checklist:\n${checklist}`),
    (wording || checklist !== null) && changes === view.seen.changes && button("Use the proposal", use),
  );
}

async function ask() {
  const id = view.row.id, message = $("message").value, key = `${PREFIX}message:${id}`;
  $("send").disabled = true;
  try {
    await flush();
    await request(address("/pair", { id }), { message });
    if (localStorage.getItem(key) === message) localStorage.removeItem(key);
    if (view.row.id === id && $("message").value === message) $("message").value = "";
    await open();
  } catch (error) {
    news = `The model did not answer: ${error.message}`;
    drawStanding();
  }
  $("send").disabled = false;
}

function showList(isShown) {
  $("pairs").hidden = !isShown;
  $("show-list").ariaExpanded = String(isShown);
  if (narrow.matches) scrollTo(0, 0);
}

function go(step) {
  const id = neighbour(wanted(), step);
  if (id) location.hash = link(id);
}

async function loadList() {
  for (const row of (await request("/pairs")).rows) rows.set(row.id, row);
  drawList();
}

$("decision").onclick = ({ target }) => "value" in target && set("decision", target.value || null);
$("previous").onclick = () => go(-1);
$("next").onclick = () => go(1);
$("undo").onclick = () => travel("undo", "redo");
$("redo").onclick = () => travel("redo", "undo");
$("show-list").onclick = () => showList($("pairs").hidden);
$("add").onclick = addSentence;
$("send").onclick = ask;
$("reset").onclick = () => {
  const own = ["wording", "checklist"].filter((name) => valueOf(name) !== null);
  for (const name of own) set(name, null);
  if (own.length) news = `Undo brings back your ${own.reverse().map((name) => NAMES[name]).join(", and then your ")}.`;
  drawStanding();
};
$("message").oninput = () => localStorage.setItem(`${PREFIX}message:${view.row.id}`, $("message").value);
for (const name of ["note", "checklist"]) $(name).oninput = () => set(name, $(name).value, $(name));
for (const name of ["accurate", "faithful"]) $(name).onchange = () => set(name, JSON.parse($(name).value || "null"));
addEventListener("focusout", () => { typing = null; });
addEventListener("keydown", (event) => {
  if (event.key === "Escape") return document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const key = event.key === "=" ? "+" : event.key;
  [...document.querySelectorAll("button[data-key]")].find((each) => each.dataset.key === key)?.click();
});
// A choice that was made with the mouse gives the keys back.
addEventListener("change", ({ target }) => target.matches("select:hover") && target.blur());
addEventListener("hashchange", open);
addEventListener("focus", () => view && open().then(loadList).catch(() => {}));
Object.assign(outbox, { onAnswer: accept, onChange: drawStanding });

showList(!narrow.matches);
adopt();
await loadList().catch((error) => { news = `The pairs cannot be listed: ${error.message}`; });
const first = [...rows.values()].find((row) => !row.decision) ?? [...rows.values()][0];
if (first && !location.hash) history.replaceState(null, "", link(first.id));
await (first ? open() : drawStanding());
