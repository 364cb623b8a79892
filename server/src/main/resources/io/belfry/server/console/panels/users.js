import { mayAct } from "../actions/act.js";
import { actionFailure, call, reason } from "../support/api.js";
import { byId, input, show } from "../support/dom.js";
import { duration } from "../support/format.js";
import { t } from "../text/language.js";

/** @typedef {[import("../support/dom.js").Tone | "", string]} Result */

/** The same message again within this time is taken as an accidental double press. */
const BOUNCE_MILLIS = 1000;

/** Counts requests, so that a slow answer cannot overwrite a newer one. */
let latest = 0;
let lastSent = { body: "", at: 0 };
/** @type {number | undefined} */
let answeredAt;

/** Wires up the look-up and the test message. */
export function startUsers() {
  onSubmit("look-up", lookUp);
  onSubmit("send", (user) => {
    const body = `{"user":${JSON.stringify(user)},"data":${asJson(input("message").value)}}`;
    if (body === lastSent.body && performance.now() - lastSent.at < BOUNCE_MILLIS) {
      return undefined;
    }
    lastSent = { body, at: performance.now() };
    return send(user, body);
  });
}

/** @param {import("../support/api.js").Status} status */
export function drawUsers({ roles }) {
  byId("users-panel").hidden = !mayAct() || roles.every((role) => role === "monitor");
  drawAge();
}

/** An answer stays on the page, and the user may have come or gone since. */
function drawAge() {
  show(
    "user-age",
    answeredAt !== undefined && t("{0} ago", duration(performance.now() - answeredAt)),
  );
}

/**
 * @param {string} form
 * @param {(user: string) => Promise<Result> | undefined} action
 */
function onSubmit(form, action) {
  let busy = false;
  byId(form).onsubmit = async (event) => {
    event.preventDefault();
    const work = !busy && input("user").reportValidity() && action(input("user").value.trim());
    if (work) {
      const request = ++latest;
      busy = true;
      showResult(undefined);
      const result = await work;
      busy = false;
      if (request === latest) {
        showResult(result);
      }
    }
  };
}

/** @param {Result | undefined} result absent while the answer is awaited */
function showResult(result) {
  answeredAt = result && performance.now();
  [byId("user-result").className, byId("user-result").textContent] = result ?? ["", "…"];
  drawAge();
}

/**
 * A sentence, or nothing if the user is offline.
 * @param {string} user
 */
async function whereOnline(user) {
  const { online, gateways } = await call("GET", `v1/users/${encodeURIComponent(user)}`);
  return online ? t("{0} is online, on {1}.", user, gateways.join(", ")) : undefined;
}

/**
 * @param {string} user
 * @returns {Promise<Result>}
 */
async function lookUp(user) {
  try {
    return ["", (await whereOnline(user)) ?? t("{0} is offline.", user)];
  } catch (failure) {
    return ["bad", reason(failure)];
  }
}

/**
 * The server says only that its log took the message, so presence tells whether anybody listens.
 * @param {string} user
 * @param {string} body
 * @returns {Promise<Result>}
 */
async function send(user, body) {
  try {
    await call("POST", "v1/messages", body);
  } catch (failure) {
    return ["bad", actionFailure(failure)];
  }
  try {
    const online = await whereOnline(user);
    return online
      ? ["", t("Accepted. {0}", online)]
      : [
          "warn",
          t("Accepted, but {0} is offline. Only a client that resumes soon will get it.", user),
        ];
  } catch (failure) {
    return [
      "warn",
      t("Accepted, but whether {0} is online is not known. {1}", user, reason(failure)),
    ];
  }
}

/**
 * JSON goes as it was typed, so that a large number keeps its digits. Anything else is a string.
 * @param {string} text
 */
function asJson(text) {
  try {
    JSON.parse(text);
    return text;
  } catch {
    return JSON.stringify(text);
  }
}
