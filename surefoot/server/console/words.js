// The pages' own words, in the browser's language. English is the key.

import { CHINESE } from "./chinese.js";

const first = navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag)) ?? "en";
const isChinese = /^zh/i.test(first);

export const locale = isChinese ? "zh-CN" : first;

export function say(english, ...values) {
  const text = (isChinese && CHINESE[english]) || english;
  return text.replaceAll("{}", () => values.shift());
}

export function translatePage() {
  document.documentElement.lang = locale;
  for (const element of document.querySelectorAll("[data-say]")) {
    element.textContent = say(element.textContent);
  }
}

/** A pack's folder may have a name that is no language tag. */
export function languageName(code) {
  return /^[a-z]{2,3}$/.test(code) ? new Intl.DisplayNames(locale, { type: "language" }).of(code) : code;
}
