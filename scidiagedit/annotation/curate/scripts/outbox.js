// What was typed or decided stays in the browser's storage until the server has saved it.

import { $, address } from "./dom.js";

// Milliseconds: the pause in typing after which it is sent, and the wait before the server is tried again.
const PAUSE = 300, RETRY = 1500;
export const PREFIX = `curate:${$("bar").dataset.key}:`;
const ENTRIES = `${PREFIX}entry:`, OWN = `${ENTRIES}${Math.random()}:`;

export const waiting = new Map();
export const outbox = { trouble: null, stored: true, onAnswer() {}, onChange() {} };
let timer, turn = Promise.resolve();

const keyOf = ({ id, name }) => `${name}:${id}`;
export const pending = (id, name) => waiting.get(keyOf({ id, name }));

export async function request(path, body) {
  const sent = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, sent).catch(() => Promise.reject(new Error("the server does not answer.")));
  const answer = await response.json().catch(() => ({ problem: "the server failed. Its terminal says why." }));
  if (answer.problem) throw new Error(answer.problem);
  return answer;
}

// Requests about pairs take turns, so that an older answer never follows a newer one.
export function inTurn(action) {
  const done = turn.then(action);
  turn = done.catch(() => {});
  return done;
}

export function put(entry) {
  waiting.set(keyOf(entry), entry);
  try {
    localStorage.setItem(OWN + keyOf(entry), JSON.stringify(entry));
  } catch {
    outbox.stored = false;
  }
  sendAfter(PAUSE);
}

export function forget(entry) {
  waiting.delete(keyOf(entry));
  localStorage.removeItem(OWN + keyOf(entry));
}

// Take over what an earlier visit, or another tab, has not saved.
export function adopt() {
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(ENTRIES))) {
    const entry = JSON.parse(localStorage.getItem(key));
    if (!entry || waiting.has(keyOf(entry))) continue;
    put({ ...entry, mistake: null, conflict: null });
    if (outbox.stored) localStorage.removeItem(key);
  }
}

export const flush = () => inTurn(async () => {
  const ready = [...waiting.values()].filter((entry) => !entry.mistake && !entry.conflict);
  outbox.trouble = null;
  for (const id of new Set(ready.map((entry) => entry.id))) {
    await send(id, ready.filter((entry) => entry.id === id)).catch((error) => {
      outbox.trouble = error.message;
      sendAfter(RETRY);
    });
  }
  outbox.onChange();
});

function sendAfter(wait) {
  clearTimeout(timer);
  timer = setTimeout(flush, wait);
}

async function send(id, sent) {
  const entries = sent.map(({ name, value, was, seen }) => ({ name, value, was, seen }));
  const view = await request(address("/pair", { id }), { entries });
  for (const entry of sent) {
    const now = pending(id, entry.name), theirs = view.fields[entry.name];
    if (!now) continue;
    if (view.conflicts.includes(entry.name)) now.conflict = { theirs };
    else if (now !== entry) put({ ...now, was: theirs });
    else if (view.mistakes[entry.name]) now.mistake = view.mistakes[entry.name];
    else forget(entry);
  }
  outbox.onAnswer(view, sent.map((entry) => entry.name));
}

addEventListener("beforeunload", (event) => waiting.size && !outbox.stored && event.preventDefault());
