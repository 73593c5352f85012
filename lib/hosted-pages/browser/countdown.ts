import { element } from "./element.ts";

function clock(seconds: number): string {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const parts = hours > 0 ? [hours, minutes, seconds % 60] : [minutes, seconds % 60];
  return parts.map((part, index) => String(part).padStart(index > 0 ? 2 : 1, "0")).join(":");
}

/** Keeps "send again" disabled for `seconds`, with the time that is left on it. */
export function countDown(seconds: number) {
  const button = element<HTMLButtonElement>("#resend button");
  const timer = element("#countdown");
  // The wall clock goes on while a phone sleeps or the person is in their mail app; timers do not.
  const end = Date.now() + seconds * 1000;
  // The sentence would go stale beside the timer.
  document.querySelector("#wait")?.remove();

  function tick() {
    const left = end - Date.now();
    button.disabled = left > 0;
    timer.textContent = left > 0 ? `(${clock(Math.ceil(left / 1000))})` : "";
    if (left > 0) setTimeout(tick, left % 1000 || 1000);
  }
  tick();
}
