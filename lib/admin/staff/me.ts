import type { Staff } from "./sessions.ts";

/** What the console's pages know of the person who is signed in. */
export const meOf = ({ name, role, scope, apps }: Staff) => ({
  name,
  role,
  apps: scope,
  is_limited: apps !== null,
});

export type Me = ReturnType<typeof meOf>;
