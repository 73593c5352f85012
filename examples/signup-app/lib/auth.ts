import { betterAuth } from "better-auth";
import { headers } from "next/headers";
import { options } from "./auth-options";

export const auth = betterAuth(options);

export async function currentUser() {
  return (await auth.api.getSession({ headers: await headers() }))?.user;
}
