// The clock and the scenarios. Both act on every tenant.

import { get, request } from "./api.js";
import { badge, button, byId, fill, fillOnChange, html } from "./dom.js";

/** @typedef {{name: string, about: string}} BuiltIn */
/** @typedef {{built_in: BuiltIn[], active: {name: string, tenant?: string}[]}} Scenarios */
/** @typedef {{effect: string, cloud?: string, operation?: string, fired: number}} Fault */

const MODES = ["instant", "manual", "real", "60x"];
const STEPS = ["1m", "10m", "1h"];

/** @type {BuiltIn[]} */
let builtIn = [];
let refreshPage = async () => {};

/** @type {(method: string, path: string, body?: object) => Promise<void>} */
async function change(method, path, body) {
  await request(method, path, body);
  await refreshPage();
}

const chosenScenario = () => byId("scenario", HTMLSelectElement).value;

function describeScenario() {
  fill("scenario-about", builtIn.find((scenario) => scenario.name === chosenScenario())?.about);
}

/** @type {(clock: {mode: string, now: string}) => void} */
function showClock({ mode, now }) {
  fill("clock-now", `${now.slice(0, 10)} ${now.slice(11, 19)} UTC`);
  fillOnChange("clock-modes", mode, () =>
    [...new Set([...MODES, mode])].map((choice) =>
      button(() => change("PUT", "clock", { mode: choice }), { "aria-pressed": choice === mode }, choice),
    ),
  );
}

/** @type {(scenarios: Scenarios, faults: Fault[]) => void} */
function showScenarios({ built_in, active }, faults) {
  builtIn = built_in;
  fillOnChange("scenario", built_in, () => [
    html("option", { value: "" }, "Choose a built-in scenario"),
    ...built_in.map(({ name }) => html("option", {}, name)),
  ]);
  describeScenario();
  fillOnChange("conditions", [active, faults], () => [
    ...active.map(({ name, tenant }) => html("li", {}, badge("in force", "warn"), ` ${name}`, tenant && ` for ${tenant}`)),
    ...faults.map(({ effect, cloud, operation, fired }) =>
      html("li", {}, badge("fault", "warn"), ` ${effect} on ${operation ?? "any request"}`, cloud && ` of ${cloud}`, `, fired ${fired}×`),
    ),
  ]);
}

export async function refreshControls() {
  const [clock, scenarios, { faults }] = await Promise.all([get("clock"), get("scenarios"), get("faults")]);

  showClock(clock);
  showScenarios(scenarios, faults);
}

/** @type {(refresh: () => Promise<void>) => void} */
export function wireControls(refresh) {
  refreshPage = refresh;
  fill("clock-steps", ...STEPS.map((by) => button(() => change("POST", "clock/advance", { by }), {}, `+${by}`)));
  byId("scenario", HTMLElement).addEventListener("change", describeScenario);
  byId("scenario-lift", HTMLElement).addEventListener("click", () => change("DELETE", "scenarios"));
  byId("scenario-form", HTMLElement).addEventListener("submit", (event) => {
    event.preventDefault();
    change("POST", "scenarios", { use: chosenScenario() });
  });
}
