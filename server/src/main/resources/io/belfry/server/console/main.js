/** Signs in, then keeps the page in step with `/v1/status`. */

import { call, post, reason, Refusal } from "./api.js";
import { drawChannels } from "./channels.js";
import { closeDialog, drawDialog } from "./dialog.js";
import { byId, input } from "./dom.js";
import { drawFleet } from "./fleet.js";
import { isLive, isOverdue, noteAnswer, noteFailure, noteRequest } from "./freshness.js";
import { drawGateways, sampleGateways } from "./gateways.js";
import { drawHeader } from "./header.js";
import { drawIncidents, drawSilences } from "./incidents.js";
import { drawJobs } from "./jobs.js";
import { drawOverview } from "./overview.js";
import { ignoreRepeatedPresses } from "./presses.js";
import { apiKey, dropKey, keepKey, signOut, takeCode } from "./session.js";
import { drawTimeline } from "./timeline.js";
import { drawUsers, startUsers } from "./users.js";

const TICK_MILLIS = 1000;
const POLL_MILLIS = 2000;
const SLOWEST_POLL_MILLIS = 15_000;

/** @type {import("./api.js").Status | undefined} */
let status;
let timer = 0;
let refreshing = false;
let refreshAgain = false;

/** One request at a time: a new one must not restart the wait for a server that hangs. */
async function refresh() {
  const key = apiKey();
  refreshAgain = refreshing;
  if (refreshing || !key) {
    return;
  }
  clearTimeout(timer);
  refreshing = true;
  noteRequest();
  const started = performance.now();
  const answer = await call("GET", "v1/status").catch((failure) => failure);
  refreshing = false;
  // A huge fleet or a busy server is asked less often, and so is any server by a hidden tab.
  // In an outage, answers are slow because they wait for a time-out.
  const healthy = answer?.zookeeper === "connected";
  const pause = document.hidden
    ? Infinity
    : Math.max(POLL_MILLIS, healthy ? 5 * (performance.now() - started) : 0);
  timer = window.setTimeout(refresh, refreshAgain ? 0 : Math.min(pause, SLOWEST_POLL_MILLIS));
  if (answer instanceof Refusal && [401, 403].includes(answer.status)) {
    noteFailure(answer.message);
    dropKey(key);
    showSignIn(answer.message);
    return;
  }
  if (Array.isArray(answer?.groups)) {
    // During an upgrade, a balancer may ask a process whose release has no jobs.
    status = { jobs: [], ...answer };
    noteAnswer(answer);
    sampleGateways(answer.gateways);
  } else {
    noteFailure(reason(answer));
    sampleGateways([]);
  }
  showConsole();
}

/** Updates the ages, and shows that an answer is overdue, while a request hangs. */
function tick() {
  if (!byId("console").hidden && !apiKey()) {
    // Another tab has signed out. Loading the page again leaves nothing of it behind.
    location.reload();
  } else if (!isLive() && (status || isOverdue())) {
    showConsole();
  }
}

function showConsole() {
  if (apiKey()) {
    byId("sign-in").hidden = true;
    byId("console").hidden = false;
    draw();
  }
}

function draw() {
  if (byId("console").hidden) {
    return;
  }
  drawHeader(status);
  byId("panels").hidden = !status;
  if (!status) {
    return;
  }
  drawOverview(status);
  drawIncidents(status);
  drawSilences(status.silences);
  drawFleet(status.groups);
  drawJobs(status.jobs);
  drawTimeline(status);
  drawChannels(status.channels);
  drawGateways(status);
  drawUsers(status);
  drawDialog();
}

/** @param {string} problem empty when there is none */
function showSignIn(problem) {
  status = undefined;
  closeDialog();
  document.title = "Sign in · Belfry";
  byId("console").hidden = true;
  byId("sign-in").hidden = false;
  byId("sign-in-problem").textContent = problem;
  input("key").focus();
}

async function signIn() {
  const code = takeCode();
  let problem = "";
  if (code) {
    try {
      keepKey((await post("v1/console/sign-in", { code })).key, true);
    } catch (failure) {
      problem = reason(failure);
    }
  }
  if (apiKey()) {
    await refresh();
  } else {
    showSignIn(problem);
  }
}

byId("sign-in-form").onsubmit = (event) => {
  event.preventDefault();
  const key = input("key").value.trim();
  input("key").value = "";
  if (/^[!-~]+$/.test(key)) {
    keepKey(key, input("remember").checked);
    refresh();
  } else {
    showSignIn("An API key is ASCII with no spaces. Check how it was copied.");
  }
};
byId("sign-out").onclick = () => {
  signOut();
  location.reload();
};
input("filter").oninput = draw;
addEventListener("redraw", draw);
addEventListener("resize", draw);
addEventListener("refresh", refresh);
addEventListener("hashchange", signIn);
document.addEventListener("visibilitychange", () => {
  tick();
  if (!document.hidden) {
    refresh();
  }
});
addEventListener("storage", tick);
setInterval(tick, TICK_MILLIS);
ignoreRepeatedPresses();
startUsers();
signIn();
