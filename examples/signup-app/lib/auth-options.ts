import { DatabaseSync } from "node:sqlite";
import { postproof } from "@postproof/better-auth";
import type { BetterAuthOptions } from "better-auth";

export const options = {
  database: new DatabaseSync(process.env.DATABASE_FILE ?? "acme.sqlite"),
  emailAndPassword: { enabled: true, requireEmailVerification: true },
  emailVerification: { autoSignInAfterVerification: true },
  user: { changeEmail: { enabled: true }, deleteUser: { enabled: true } },
  // A mail to the user stands in for a recent sign-in.
  session: { freshAge: 0 },
  plugins: [
    postproof({
      url: process.env.POSTPROOF_URL,
      apiKey: process.env.POSTPROOF_API_KEY,
      webhookSecret: process.env.POSTPROOF_WEBHOOK_SECRET,
      reverify: { "/change-email": "Change your email address", "/delete-user": "Delete your account" },
    }),
  ],
} satisfies BetterAuthOptions;
