/** The page's language, which is the first of the browser's that the console speaks. */

import { CHINESE } from "./zh.js";

export const language =
  navigator.languages
    .map((tag) => tag.toLowerCase().split("-")[0])
    .find((code) => code === "zh" || code === "en") ?? "en";

/**
 * Words a text in the page's language. A test finds the texts, so give each as one literal.
 * @param {string} english with `{0}`, `{1}` and so on for the values
 * @param {...(string | number | undefined)} values
 */
export function t(english, ...values) {
  const text = language === "zh" && Object.hasOwn(CHINESE, english) ? CHINESE[english] : english;
  return text.replace(/\{(\d)\}/g, (_, index) => String(values[index]));
}

/** Translates what index.html says. Call it before anything is drawn. */
export function translatePage() {
  document.documentElement.lang = language === "zh" ? "zh-CN" : "en";
  for (const element of document.body.querySelectorAll(":not(noscript, code)")) {
    for (const node of element.childNodes) {
      if (node instanceof Text) {
        node.data = node.data.replace(/\S(.*\S)?/s, (text) => t(text.replace(/\s+/g, " ")));
      }
    }
    for (const name of ["aria-label", "placeholder"]) {
      const text = element.getAttribute(name);
      if (text) {
        element.setAttribute(name, t(text));
      }
    }
  }
}
