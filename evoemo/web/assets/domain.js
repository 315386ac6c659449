// The domain of what is on the screen: how its amounts are written, and what it calls things.
const DURATIONS = ["hours", "days", "weeks", "months", "years"];
let domain = { unit: "", currency: "USD", language: "en", buyer_wants: "low" };
export const terms = {};
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

export function useDomain(shown) {
  domain = shown.domain;
  Object.assign(terms, shown.terms);
  for (const slot of document.querySelectorAll("[data-term]")) {
    const term = terms[slot.dataset.term];
    slot.textContent = "capital" in slot.dataset ? capital(term) : term;
  }
}

export const isMarketplace = () => domain.name === "marketplace";
export const wantsLow = () => domain.buyer_wants === "low";

export function money(amount) {
  const { unit, currency, language } = domain;
  const digits = { minimumFractionDigits: unit || Number.isInteger(amount) ? 0 : 2, maximumFractionDigits: 2 };
  const known = DURATIONS.includes(unit) && { style: "unit", unit: unit.slice(0, -1), unitDisplay: "long" };
  const style = unit ? known : { style: "currency", currency };
  const written = Math.abs(amount).toLocaleString(language, { ...style, ...digits, numberingSystem: "latn" });
  return `${amount < 0 ? "−" : ""}${written.replace(/\s/g, " ")}${style ? "" : unit === "%" ? unit : ` ${unit}`}`;
}
