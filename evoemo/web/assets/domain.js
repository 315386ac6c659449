// The domain of what is on the screen: how its amounts are written, and its words in place of the marketplace's.
const DURATIONS = ["hours", "days", "weeks", "months", "years"];
let domain = { unit: "", currency: "USD", language: "en", buyer_wants: "low" };
let words = {};

// The page's own text, as it was loaded. Nothing that a listing or a person wrote is among it.
const texts = [];
const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (walker.nextNode()) texts.push([walker.currentNode, walker.currentNode.data]);

export function useDomain(next, stateNoun) {
  domain = next;
  words = { ...next.words, emotion: stateNoun };
  for (const [node, text] of texts) node.data = reword(text);
}

export const isMarketplace = () => domain.name === "marketplace";
export const wantsLow = () => domain.buyer_wants === "low";

export function reword(text) {
  const known = Object.keys(words).sort((a, b) => b.length - a.length);
  return text.replace(new RegExp(`\\b(an? )?(${known.join("|")})\\b`, "gi"), (whole, article, said) => {
    const word = words[said.toLowerCase()];
    if (!word || word === said.toLowerCase()) return whole;
    const before = article ? `${article[0]}${/^[aeio]/i.test(word) ? "n" : ""} ` : "";
    return before + (said[0] === said[0].toUpperCase() ? word[0].toUpperCase() + word.slice(1) : word);
  });
}

export function money(amount) {
  const { unit, currency, language } = domain;
  const digits = { minimumFractionDigits: unit || Number.isInteger(amount) ? 0 : 2, maximumFractionDigits: 2 };
  const known = DURATIONS.includes(unit) && { style: "unit", unit: unit.slice(0, -1), unitDisplay: "long" };
  const style = unit ? known : { style: "currency", currency };
  const written = Math.abs(amount).toLocaleString(language, { ...style, ...digits, numberingSystem: "latn" });
  return `${amount < 0 ? "−" : ""}${written.replace(/\s/g, " ")}${style ? "" : unit === "%" ? unit : ` ${unit}`}`;
}
