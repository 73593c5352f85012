/** What was typed at sign-up, for the form after "Wrong address?". It is set in the browser alone, until a reload. */
export const typed = { name: "", email: "" };
