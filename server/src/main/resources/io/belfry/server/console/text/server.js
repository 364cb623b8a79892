/** Translates the server's notes and refusals, which it words only in English. */

import { language } from "./language.js";
import { SERVER_CHINESE } from "./zh-server.js";

const PATTERNS = Object.entries(SERVER_CHINESE).map(([english, chinese]) => {
  const escaped = english.split(/\{\d\}/).map((part) => part.replace(/[^\w ]/g, "\\$&"));
  return { pattern: new RegExp(`^${escaped.join("(.*?)")}$`, "s"), chinese };
});

/** @param {string} text stays as it is if it is not known, as a provider's error is not */
export function fromServer(text) {
  for (const { pattern, chinese } of language === "zh" ? PATTERNS : []) {
    const values = pattern.exec(text)?.slice(1);
    if (values) {
      return chinese.replace(/\{(\d)\}/g, (_, index) => values[index]);
    }
  }
  return text;
}
