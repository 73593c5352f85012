/** Makes the tables at start. In production, run `npx auth migrate` when you deploy. */
export async function register() {
  if (process.env.NEXT_RUNTIME !== "nodejs") return;
  const { getMigrations } = await import("better-auth/db/migration");
  const { options } = await import("./lib/auth-options");
  await (await getMigrations(options)).runMigrations();
}
