// Shows the "did you mean" hint while the person types. The form works without it.
import { suggestAddress } from "../suggest-address.ts";
import { element } from "./element.ts";

// Long enough that a domain is not corrected halfway through being typed.
const TYPING_PAUSE_MS = 500;

const field = element<HTMLInputElement>("#email");
const hinted = element<HTMLInputElement>("[name=hinted]");
const slot = element("#hint");
const hint = document.importNode(element<HTMLTemplateElement>("template").content, true)
  .children[0] as Element;
const accept = hint.querySelector("button") as HTMLButtonElement;

function updateHint() {
  const suggestion = suggestAddress(field.value) ?? "";
  accept.value = accept.textContent = suggestion;
  hinted.value = suggestion && field.value;
  slot.replaceChildren(suggestion && hint);
}

let pause: number | undefined;
field.addEventListener("input", () => {
  slot.replaceChildren();
  document.querySelector("#error")?.remove();
  field.removeAttribute("aria-invalid");
  clearTimeout(pause);
  pause = window.setTimeout(updateHint, TYPING_PAUSE_MS);
});

accept.addEventListener("click", (event) => {
  event.preventDefault();
  field.value = accept.value;
  field.focus();
  field.dispatchEvent(new Event("input"));
});

// Where the form is the answer to a post, a reload or Back then shows it without posting again.
history.replaceState(null, "", element<HTMLFormElement>("form").action);

updateHint();
