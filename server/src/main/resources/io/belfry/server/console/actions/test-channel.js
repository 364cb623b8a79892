import { post } from "../support/api.js";
import { t } from "../text/language.js";
import { fromServer } from "../text/server.js";
import { act, actionButton, toast } from "./act.js";

/** @param {string} channel */
export function testButton(channel) {
  const test = async () => {
    const { results, routing, sentBy } = await post("v1/test-alert", { channel });
    const [{ ok, error }] = results;
    if (!ok) {
      toast("bad", `${channel}: ${fromServer(error)}`);
    } else if (sentBy) {
      toast("good", t("{0} took a test notice from {1}.", channel, sentBy));
    } else {
      toast("good", t("{0} took a test notice.", channel));
    }
    if (routing?.warnings.length > 0) {
      toast("warn", routing.warnings.map(fromServer).join(" "));
    }
  };
  return actionButton(t("Test"), t("Test {0}", channel), () => act(test()));
}
