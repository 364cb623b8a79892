/** Acknowledging an incident or all of a group's, and taking that back. */

import { post } from "../support/api.js";
import { moment } from "../support/clock.js";
import { number, subject } from "../support/format.js";
import { label } from "../text/labels.js";
import { t } from "../text/language.js";
import { act, actionButton, toast } from "./act.js";
import { openForm } from "./form.js";

/** @import { Incident } from "../support/api.js" */

/** @param {Incident} incident */
export function ackButton(incident) {
  const { id } = incident;
  const name = subject(incident) || label(incident.kind);
  if (!incident.ack) {
    return acknowledge(t("Acknowledge"), t("Acknowledge {0}", name), { id });
  }
  const withdraw = async () => {
    const { done } = await post("v1/acks/end", { id });
    report(done, t("The acknowledgement of {0} is withdrawn.", name));
  };
  const title = t("Withdraw the acknowledgement of {0}", name);
  return actionButton(t("Withdraw"), title, () => act(withdraw()), `withdraw ${id}`);
}

/** @param {string} group */
export function ackGroupButton(group) {
  return acknowledge(t("Acknowledge all"), t("Acknowledge all of {0}", group), { group });
}

/**
 * @param {string} text
 * @param {string} title
 * @param {{id: string} | {group: string}} target
 */
function acknowledge(text, title, target) {
  const key = JSON.stringify(["ack", target]);
  /** @param {Record<string, string>} values */
  const send = async (values) => {
    const { acknowledged, until, done } = await post("v1/acks", { ...target, ...values });
    report(
      done,
      acknowledged === 1
        ? t("Acknowledged until {0}.", moment(until))
        : t("{0} incidents are acknowledged until {1}.", number(acknowledged), moment(until)),
    );
  };
  const about = t(
    "Escalation and reminders stop for this long. Those who were told hear who took it.",
  );
  const ask = () => openForm({ title, about, key, usual: "4h", send });
  const element = actionButton(text, title, ask, key);
  if (element && "id" in target) {
    element.classList.add("primary");
  }
  return element;
}

/**
 * @param {boolean} done
 * @param {string} outcome
 */
function report(done, outcome) {
  toast(done ? "good" : "warn", done ? outcome : t("It takes effect once a monitor leads."));
}
