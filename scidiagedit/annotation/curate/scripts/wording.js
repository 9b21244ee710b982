// The instruction, sentence by sentence, with the changes that each asks for and those that none does.

import { $, button, counted, make, redraw } from "./dom.js";
import { light } from "./figures.js";

const ASIDE = { consequence: "A consequence", "no change": "No change", struck: "Struck" };
const host = $("wording");
let view, wording, save;

export const textOf = ({ sentences }) => sentences.map((each) => each.text.trim()).filter(Boolean).join(" ");

// The server trims each sentence, and that is no reason to draw it again under the typist's hands.
const stateOf = () => [
  view.row.id, view.seen, wording.sentences.map((each) => [each.text.trim(), each.changes, each.remark]),
  Object.entries(wording.set_aside).sort(),
];

export function drawWording(shown, worded, onEdit) {
  [view, wording, save] = [shown, structuredClone(worded), onEdit];
  const asked = new Set(wording.sentences.flatMap((each) => each.changes));
  const rest = view.changes.filter((change) => !asked.has(change.id));
  const open = rest.filter((change) => !(change.id in wording.set_aside));
  const aside = rest.filter((change) => change.id in wording.set_aside);
  Object.assign($("settle"), { hidden: !open.length, textContent: `${open.length} to settle` });
  redraw(host, stateOf(), () => [
    make("h3", {}, "Instruction"),
    wording.sentences.map(sentenceRow),
    open.length && make("h3", { id: "open" }, `To settle (${open.length})`),
    open.length > 1 && make("div", { className: "change" }, chooser(open.map((change) => change.id), "All of these")),
    open.map((change) => changeRow(change)),
    aside.length && make("h3", {}, `Not asked for (${aside.length})`),
    aside.map((change) => changeRow(change)),
  ]);
}

export function addSentence() {
  edit(() => wording.sentences.push({ text: "", changes: [], remark: false }));
  [...host.querySelectorAll("textarea")].at(-1).focus();
}

function edit(change, typedIn) {
  change();
  wording.by = "curator";
  if (typedIn) host.state = stateOf();
  save(wording, typedIn);
}

function sentenceRow({ text, changes, remark }, at) {
  const field = make("textarea", { value: text, ariaLabel: `Sentence ${at + 1}`, placeholder: "What should the editor do?" });
  field.oninput = () => edit(() => { wording.sentences[at].text = field.value; }, field);
  field.onfocus = () => light(changes);
  field.onblur = () => light([]);
  const own = view.changes.filter((change) => changes.includes(change.id));
  const explains = make("input", { type: "checkbox", checked: remark });
  explains.onchange = () => edit(() => { wording.sentences[at].remark = explains.checked; });
  const strike = button("Strike", () => edit(() => {
    wording.sentences.splice(at, 1);
    const orphans = changes.filter((id) => !wording.sentences.some((each) => each.changes.includes(id)));
    for (const id of orphans) wording.set_aside[id] = "struck";
  }));
  const below = own.length ? own.map((change) => changeRow(change, at)) : make("label", {}, explains, " It only explains, and asks for nothing");
  return make(
    "div", { className: "sentence", onmouseenter: () => light(changes), onmouseleave: () => light([]) },
    field, make("div", { className: "tools" }, make("div", {}, below), strike),
  );
}

function changeRow({ id, sentence, checks, left }, at) {
  const list = make("ul", {}, (checks.length ? checks : ["It has no check."]).map((text) => make("li", {}, text)));
  const name = make("b", {}, id), choice = chooser([id], `What becomes of ${id}`, wording.set_aside[id] ?? at);
  const parts = at === undefined
    ? [make("details", {}, make("summary", {}, name, sentence, checks.length ? "" : " (no check)"), list), choice]
    : [make("details", {}, make("summary", {}, name, counted(checks.length, "check")), sentence, list, choice)];
  return make("div", { className: left ? "change left" : "change", change: id, onmouseenter: () => light([id]), onmouseleave: () => light([]) }, parts);
}

function chooser(ids, label, chosen) {
  const options = [
    ["", `${label}…`], ["own", "Ask in a new sentence"], ...Object.entries(ASIDE),
    ...wording.sentences.map(({ text }, at) => [at, `In sentence ${at + 1}: ${text.slice(0, 50)}`]),
  ];
  const select = make("select", { ariaLabel: label }, options.map(([value, words]) => new Option(words, value)));
  select.value = chosen ?? "";
  select.onchange = () => {
    edit(() => move(ids, select.value));
    if (select.value === "own") [...host.querySelectorAll("textarea")].at(-1).focus();
  };
  return select;
}

function move(ids, to) {
  const found = view.changes.filter((change) => ids.includes(change.id) && !change.left);
  const drafted = found.map((change) => change.sentence);
  const target = to === "own" ? { text: drafted.join(" "), changes: [], remark: false } : wording.sentences[to];
  for (const id of ids) delete wording.set_aside[id];
  if (to in ASIDE) for (const id of ids) wording.set_aside[id] = to;
  for (const each of wording.sentences) each.changes = each.changes.filter((id) => !ids.includes(id));
  // A sentence that has lost its changes goes with them, unless someone has written in it.
  const isSpent = (each) => each !== target && !each.changes.length && ["", ...drafted].includes(each.text.trim());
  wording.sentences = wording.sentences.filter((each) => !isSpent(each));
  if (to === "own") wording.sentences.push(target);
  if (target) Object.assign(target, { changes: [...target.changes, ...ids], remark: false });
}

$("settle").onclick = () => $("open").scrollIntoView();
