/** Forgetting the deaths of a member or a whole group, or the alerts of a job. */

import { post } from "../support/api.js";
import { openDialog } from "../support/dialog.js";
import { button, el } from "../support/dom.js";
import { number, subject } from "../support/format.js";
import { t } from "../text/language.js";
import { act, actionButton, toast } from "./act.js";

/** @import { MemberRef } from "../support/api.js" */

const ABOUT_MEMBER = t(
  "For a member that is not coming back. Every open death under this name is resolved, and reminders stop.",
);
const ABOUT_JOB = t(
  "Its open alerts are resolved, and reminders stop. The job is still watched, so its next bad run alerts again.",
);
const ABOUT_GROUP = t(
  "Every open death and job alert in this group is resolved, and reminders stop. Its live members are still watched.",
);

/** @param {MemberRef} member */
export function forgetButton(member) {
  return confirmed(member, t("Forget"), ABOUT_MEMBER);
}

/** @param {MemberRef} job */
export function forgetJobButton(job) {
  return confirmed(job, t("Forget"), ABOUT_JOB);
}

/** @param {string} group */
export function forgetGroupButton(group) {
  return confirmed({ group }, t("Forget all"), ABOUT_GROUP);
}

/**
 * @param {MemberRef} subject
 * @param {string} text
 * @param {string} about
 */
function confirmed({ group, member }, text, about) {
  const name = subject({ group, member });
  const key = JSON.stringify(["forget", group, member]);
  const forget = async () => {
    const { done, forgotten } = await post("v1/forget", { group, member });
    const what = forgotten > 1 ? t("{0} ({1} incidents)", name, number(forgotten)) : name;
    if (done) {
      toast("good", t("{0} is forgotten.", what));
    } else {
      toast("warn", t("{0} will be forgotten once a monitor leads.", what));
    }
  };
  const yes = t("Forget it");
  const ask = () =>
    openDialog(t("Forget {0}?", name), (close) => [
      el("p", about),
      el(
        "div.buttons",
        button(yes, yes, () => act(forget()).then(close), key),
      ),
    ]);
  return actionButton(
    text,
    member ? t("Forget {0}", name) : t("Forget all of {0}", name),
    ask,
    key,
  );
}
