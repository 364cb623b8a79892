import { mayAct } from "../actions/act.js";
import { endSilenceButton, newSilenceButton, scopeOf } from "../actions/silence.js";
import { moment, serverNow } from "../support/clock.js";
import { badge, byId, el, paged, row, show, words } from "../support/dom.js";
import { dotted, duration } from "../support/format.js";
import { t } from "../text/language.js";

/** @import { Silence } from "../support/api.js" */

/** @param {Silence[]} silences */
export function drawSilences(silences) {
  byId("silences-panel").hidden = silences.length === 0 && !mayAct();
  const [shown, more] = paged(t("silences"), 6, silences);
  show("new-silence", newSilenceButton());
  show("silences", el("ul", ...shown.map((silence) => silenceRow(silence, silences))), more);
}

/**
 * @param {Silence} silence
 * @param {Silence[]} all
 */
function silenceRow(silence, all) {
  const { group, member, host, from, until, by, note } = silence;
  const same = all.filter(
    (one) => one.group === group && one.member === member && one.host === host,
  );
  const planned = from !== undefined && Date.parse(from) > serverNow();
  const when = planned
    ? t("From {0} until {1}", moment(from), moment(until))
    : t("Until {0} · {1} left", moment(until), duration(Date.parse(until) - serverNow()));
  return row(
    JSON.stringify([group, member, host, from]),
    words(scopeOf(silence), when, el("p.quiet", dotted(by, note))),
    planned && badge("idle", t("planned")),
    endSilenceButton(silence, same.length),
  );
}
