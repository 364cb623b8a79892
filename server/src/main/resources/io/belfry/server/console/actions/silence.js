/** Setting and ending silences. */

import { post, Refusal } from "../support/api.js";
import { moment, zoneName } from "../support/clock.js";
import { subject } from "../support/format.js";
import { t } from "../text/language.js";
import { act, actionButton, toast } from "./act.js";
import { field, openForm } from "./form.js";

/** @import { MemberRef, Silence } from "../support/api.js" */

const ABOUT = t(
  "On-call hears of no new fault here until the silence ends, and then of what is still wrong.",
);

/** @param {MemberRef & {host?: string}} silence */
export function scopeOf(silence) {
  const name = subject(silence);
  if (!silence.host) {
    return name;
  }
  return name && name !== "*"
    ? t("{0} on host {1}", name, silence.host)
    : t("host {0}", silence.host);
}

/** @param {Record<string, string | undefined>} fields */
async function send(fields) {
  const silence = await post("v1/silences", fields);
  const [name, until] = [scopeOf(silence), moment(silence.until)];
  const outcome = silence.from
    ? t("{0} is silenced from {1} until {2}.", name, moment(silence.from), until)
    : t("{0} is silenced until {1}.", name, until);
  if (silence.known === false) {
    toast("warn", t("{0} Nothing has that name now, so check its spelling.", outcome));
  } else {
    toast("good", outcome);
  }
}

/**
 * @param {MemberRef & {host?: string}} scope
 * @param {string} text
 */
function scopedButton(scope, text) {
  const title = t("Silence {0}", scopeOf(scope));
  const key = JSON.stringify(["silence", scope]);
  const ask = () =>
    openForm({
      title,
      about: ABOUT,
      key,
      usual: "2h",
      send: (values) => send({ ...scope, ...values }),
    });
  return actionButton(text, title, ask, key);
}

/** @param {MemberRef} subject */
export function silenceButton({ group, member }) {
  return scopedButton({ group, member }, t("Silence"));
}

/** @param {string} host */
export function silenceHostButton(host) {
  return scopedButton({ host }, t("Silence host"));
}

export function newSilenceButton() {
  const title = t("New silence");
  const fields = () => [
    field("group", t("Group"), { placeholder: t("A name, or * for any") }),
    field("member", t("Member"), { placeholder: t("Such as news-*. Empty for all") }),
    field("host", t("Host"), { placeholder: t("Empty for all") }),
    field("from", t("From ({0}). Empty for now", zoneName()), { type: "datetime-local" }),
  ];
  /** @param {Record<string, string>} values */
  const sendTyped = async (values) => {
    if (!values.group && !values.host) {
      throw new Refusal(400, t("Give a group, a host or both."));
    }
    await send({ ...values, from: values.from?.replace("T", " ") });
  };
  return actionButton(title, title, () =>
    openForm({ title, about: ABOUT, key: "new silence", fields, usual: "2h", send: sendTyped }),
  );
}

/**
 * @param {Silence} silence
 * @param {number} count how many silences its scope has, planned ones too. They all end together
 */
export function endSilenceButton(silence, count) {
  const { group, member, host } = silence;
  const name = scopeOf(silence);
  const end = async () => {
    /** @type {{stillSilencedBy?: Silence[]}} */
    const { stillSilencedBy = [] } = await post("v1/silences/end", { group, member, host });
    const ended = t("The silence of {0} has ended.", name);
    const [other] = stillSilencedBy;
    if (other) {
      const until = moment(other.until);
      toast("warn", t("{0} That of {1} still holds, until {2}.", ended, scopeOf(other), until));
    } else {
      toast("good", ended);
    }
  };
  const key = JSON.stringify(["end", group, member, host]);
  const text = count > 1 ? t("End all {0}", count) : t("End");
  return actionButton(text, t("End the silence of {0}", name), () => act(end()), key);
}
