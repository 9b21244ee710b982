// The list of pairs, with its filters and counts.

import { $, link, make, redraw } from "./dom.js";

const FACETS = {
  state: ["Any state", stateOf],
  tier: ["Any tier", (row) => row.tier ?? "no tier"],
  held_back: ["Held back or not", (row) => row.held_back ?? "not held back"],
};
const TONES = { kept: "good", dropped: "bad", "kept, not exported": "warn" };
export const rows = new Map();
let open;

function stateOf(row) {
  if (row.decision === "keep") return row.left_out ? "kept, not exported" : "kept";
  return row.decision === "drop" ? "dropped" : "undecided";
}

function isShown(row) {
  const fits = ([name, [, of]]) => ["", of(row)].includes($(`by-${name}`).value);
  return Object.entries(FACETS).every(fits) && row.id.includes($("find").value.trim());
}

// The next pair that the filters show. The open one need not be among them.
export function neighbour(id, step) {
  const all = step > 0 ? [...rows.values()] : [...rows.values()].reverse();
  const at = all.findIndex((row) => row.id === id);
  return [...all.slice(at + 1), ...all.slice(0, at)].find(isShown)?.id;
}

export function drawList(id = open) {
  const all = [...rows.values()];
  for (const [name, [any, of]] of Object.entries(FACETS)) {
    const select = $(`by-${name}`), chosen = select.value;
    const values = [...new Set([...all.map(of), chosen])].filter(Boolean).sort();
    const options = values.map((value) => [`${all.filter((row) => of(row) === value).length} ${value}`, value]);
    redraw(select, options, () => [[any, ""], ...options].map((option) => new Option(...option)));
    select.value = chosen;
  }
  const count = (state) => all.filter((row) => stateOf(row) === state).length, stuck = count("kept, not exported");
  $("tally").textContent = [
    `${count("kept")} kept`, stuck && `${stuck} kept but not exported`, `${count("dropped")} dropped`,
    `${count("undecided")} to go`, `${all.filter((row) => !row.left_out).length} of ${all.length} would be exported`,
  ].filter(Boolean).join(" · ");
  const shown = all.filter(isShown);
  redraw($("rows"), [shown, id], () => shown.map((row) => make("li", {}, make(
    "a", { href: link(row.id), ariaCurrent: String(row.id === id) }, `${row.id} `,
    row.decision && make("span", { className: `badge ${TONES[stateOf(row)]}` }, stateOf(row)),
    make("small", {}, [row.tier, row.decision !== "drop" && row.left_out].filter(Boolean).join(" · ")),
  ))));
  if (id !== open) $("rows").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  open = id;
}

$("pairs").addEventListener("input", () => drawList());
