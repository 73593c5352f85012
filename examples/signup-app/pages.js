import { html } from "hono/html";

const page = (title, body) =>
  html`<!doctype html>
    <html lang="en">
      <meta name="viewport" content="width=device-width" />
      <title>${title}</title>
      <body style="font: 1rem/1.5 system-ui; max-width: 28rem; margin: 4rem auto; padding: 0 1rem">
        <h1>${title}</h1>
        ${body}
      </body>
    </html>`;

export const signUpPage = (problem) =>
  page(
    "Join Acme",
    html`${problem && html`<p role="alert">${problem}</p>`}
      <form method="post" action="/sign-up">
        <label>Email <input name="email" inputmode="email" autocomplete="email" required /></label>
        <button>Sign up</button>
      </form>`,
  );

export function accountPage({ email, undeliverable }) {
  if (email) return page("Welcome", html`<p>${email} is verified.</p>`);
  return page(
    "Almost there",
    html`<p>${undeliverable ? "We could not reach you." : "Check your inbox."}</p>`,
  );
}
