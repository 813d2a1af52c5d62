// Keeps the page up to date, and asks for the token when the server does.

import { Refusal, hasToken, keepToken } from "./api.js";
import { refreshControls, wireControls } from "./controls.js";
import { byId, fill } from "./dom.js";
import { refreshJournal } from "./journal.js";
import { refreshPools } from "./pools.js";

const TICK = 1000;
// Pools are dear to list when there are thousands, so an idle server is asked for them less often.
const TICKS_BETWEEN_IDLE_REFRESHES = 4;

let lastSeq = -1;
let ticks = 0;

/** @type {(message: string) => void} */
function showTrouble(message) {
  fill("trouble", message);
  byId("trouble", HTMLElement).hidden = message === "";
}

/** @type {(view: "main" | "login") => void} */
function show(view) {
  byId("main", HTMLElement).hidden = view !== "main";
  byId("login", HTMLElement).hidden = view !== "login";
}

/** @type {(error: unknown) => void} */
function report(error) {
  if (error instanceof Refusal && error.status === 401) {
    show("login");
    showTrouble(hasToken() ? "The server refused that token." : "");
  } else {
    showTrouble(error instanceof Refusal ? error.message : `The server does not answer (${error}). Trying again.`);
  }
}

/** @type {(everything: boolean) => Promise<void>} */
async function refresh(everything) {
  try {
    const seq = await refreshJournal();
    if (everything || seq !== lastSeq) await Promise.all([refreshPools(), refreshControls()]);
    lastSeq = seq;
    show("main");
    if (everything) showTrouble("");
  } catch (error) {
    report(error);
  }
}

async function tick() {
  if (!document.hidden && byId("login", HTMLElement).hidden) await refresh(ticks++ % TICKS_BETWEEN_IDLE_REFRESHES === 0);
  setTimeout(tick, TICK);
}

addEventListener("unhandledrejection", (event) => report(event.reason));
byId("pools-filter", HTMLElement).addEventListener("input", refreshPools);
byId("login", HTMLElement).addEventListener("submit", (event) => {
  event.preventDefault();
  keepToken(byId("token", HTMLInputElement).value.trim());
  refresh(true);
});
wireControls(() => refresh(true));
tick();
