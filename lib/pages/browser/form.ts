// Shows the "did you mean" hint while the person types. The form works without it.
import { suggestAddress } from "../suggest-address.ts";
import { element } from "./element.ts";

// Long enough that a domain is not corrected halfway through being typed.
const TYPING_PAUSE_MS = 500;

const field = element<HTMLInputElement>("#email");
const hinted = element<HTMLInputElement>("[name=hinted]");
const hint = element("#hint p");
const accept = element<HTMLButtonElement>("#hint button");

function updateHint() {
  const suggestion = suggestAddress(field.value) ?? "";
  hint.hidden = !suggestion;
  accept.value = accept.textContent = suggestion;
  hinted.value = suggestion && field.value;
}

let pause: number | undefined;
field.addEventListener("input", () => {
  hint.hidden = true;
  document.querySelector("#error")?.remove();
  field.removeAttribute("aria-invalid");
  clearTimeout(pause);
  pause = window.setTimeout(updateHint, TYPING_PAUSE_MS);
});

accept.addEventListener("click", (event) => {
  event.preventDefault();
  field.value = accept.value;
  field.focus();
  updateHint();
});

updateHint();
