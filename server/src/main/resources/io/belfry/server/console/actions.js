/** The buttons for operators, with their confirmation dialogs and result messages. */

import { actionFailure, post } from "./api.js";
import { openDialog } from "./dialog.js";
import { button, byId, el } from "./dom.js";
import { moment, subject } from "./format.js";

/** @import { MemberRef } from "./api.js" */

const TOAST_MILLIS = { good: 5000, warn: 15_000, bad: 15_000 };
const SILENCES = { "30m": "30 minutes", "2h": "2 hours", "8h": "8 hours", "24h": "1 day" };
const ABOUT_SILENCE =
  "On-call hears of no new fault here until the silence ends, and then of what is still wrong.";
const ABOUT_FORGET =
  "For a member that is not coming back. Every open death under this name is resolved, and reminders stop.";
const ABOUT_FORGET_JOB =
  "Its open alerts are resolved, and reminders stop. The job is still watched, so its next bad run alerts again.";

/** @param {MemberRef} subject */
export function silenceButton({ group, member }) {
  const name = subject({ group, member });
  const key = JSON.stringify(["silence", group, member]);
  /** @param {string} length */
  const silence = async (length) => {
    const { until } = await post("v1/silences", { group, member, for: length });
    toast("good", `${name} is silenced until ${moment(until)}.`);
  };
  const ask = () =>
    openDialog(`Silence ${name}`, (close) => [
      el("p", ABOUT_SILENCE),
      el(
        "div.buttons",
        ...Object.entries(SILENCES).map(([length, words]) =>
          button(words, words, () => act(silence(length)).then(close), key),
        ),
      ),
    ]);
  return button("Silence", `Silence ${name}`, ask, key);
}

/** @param {MemberRef} subject */
export function endSilenceButton({ group, member }) {
  const name = subject({ group, member });
  const end = async () => {
    await post("v1/silences/end", { group, member });
    // Its group may have a silence too.
    toast("good", `The silence of ${name} has ended.`);
  };
  const key = JSON.stringify(["end", group, member]);
  return button("End", `End the silence of ${name}`, () => act(end()), key);
}

/** @param {MemberRef} job */
export function forgetJobButton(job) {
  return forgetButton(job, ABOUT_FORGET_JOB);
}

/** @param {MemberRef} subject */
export function forgetButton({ group, member }, about = ABOUT_FORGET) {
  const name = subject({ group, member });
  const key = JSON.stringify(["forget", group, member]);
  const forget = async () => {
    const { done, forgotten } = await post("v1/forget", { group, member });
    const what = forgotten > 1 ? `${name} (${forgotten} incidents)` : name;
    if (done) {
      toast("good", `${what} is forgotten.`);
    } else {
      toast("warn", `${what} will be forgotten once a monitor leads.`);
    }
  };
  const ask = () =>
    openDialog(`Forget ${name}?`, (close) => [
      el("p", about),
      el(
        "div.buttons",
        button("Forget it", "Forget it", () => act(forget()).then(close), key),
      ),
    ]);
  return button("Forget", `Forget ${name}`, ask, key);
}

/** @param {string} channel */
export function testButton(channel) {
  const test = async () => {
    const { results, routing } = await post("v1/test-alert", { channel });
    const [{ ok, error }] = results;
    toast(ok ? "good" : "bad", ok ? `${channel} took a test notice.` : `${channel}: ${error}`);
    if (routing?.warnings.length > 0) {
      toast("warn", routing.warnings.join(" "));
    }
  };
  return button("Test", `Test ${channel}`, () => act(test()));
}

/** @param {Promise<void>} action says itself that it has worked */
async function act(action) {
  await action.catch((failure) => toast("bad", actionFailure(failure)));
  dispatchEvent(new Event("refresh"));
}

/**
 * @param {keyof typeof TOAST_MILLIS} tone
 * @param {string} words
 */
function toast(tone, words) {
  const element = el(`p.${tone}`, words);
  byId("toasts").append(element);
  setTimeout(() => element.remove(), TOAST_MILLIS[tone]);
}
