/** What a program wrote. It is shown as text, whatever it holds. */

import { openDialog } from "../support/dialog.js";
import { button, el } from "../support/dom.js";
import { t } from "../text/language.js";

const PREVIEW_LINES = 3;

/** @param {string} output */
export function lastLines(output) {
  return el("pre.output.preview", output.split("\n").slice(-PREVIEW_LINES).join("\n"));
}

/**
 * The dialog keeps this output while it is read, even if another run ends.
 * @param {string} source whose it is, and from when
 * @param {string} output
 */
export function outputButton(source, output) {
  const title = t("Output of {0}", source);
  return button(t("Output"), title, () => {
    openDialog(title, () => [el("pre.output", output)]);
    // The reason for a failure is at the end.
    const text = document.querySelector("#dialog .output");
    text?.scrollTo(0, text.scrollHeight);
  });
}
