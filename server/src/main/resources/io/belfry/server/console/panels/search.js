/** The search box, which finds members and jobs as notices name them: `group/name`. */

import { input } from "../support/dom.js";

/** @param {string} text a Chinese keyboard gives the full-width forms of `/` and of letters */
function folded(text) {
  return text.normalize("NFKC").toLowerCase();
}

export function currentSearch() {
  // A crash loop of default names is called host-*.
  const wanted = folded(input("filter").value).trim().replace(/-\*$/, "-");
  return {
    empty: wanted === "",
    /** @param {string | undefined} text */
    finds: (text = "") => wanted === "" || folded(text).includes(wanted),
    /** @param {string} text */
    is: (text) => wanted !== "" && folded(text) === wanted,
  };
}
