import { postproof } from "@postproof/better-auth";
import type { BetterAuthOptions } from "better-auth";
import { Pool } from "pg";

// The first is set by `npm run postproof` and by the tests.
const connectionString = process.env.POSTPROOF_TEST_DATABASE_URL || process.env.DATABASE_URL;

export const options = {
  database: new Pool({ connectionString }).on("error", (error) => console.error(error.message)),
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
      reverify: { "/delete-user": "Delete your account" },
    }),
  ],
} satisfies BetterAuthOptions;
