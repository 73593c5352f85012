import { betterAuth } from "better-auth";
import { createTransport } from "nodemailer";
import pg from "pg";

/** Better Auth as its documentation sets it up for production, with the options that make it fastest. */
export function createAuth(variables: Record<string, string | undefined>) {
  const transport = createTransport({
    url: variables.SMTP_URL,
    pool: true,
    maxConnections: 10,
    maxMessages: Number.POSITIVE_INFINITY,
  });
  return betterAuth({
    baseURL: variables.PUBLIC_URL,
    secret: variables.PEER_SECRET,
    database: new pg.Pool({ connectionString: variables.DATABASE_URL }),
    telemetry: { enabled: false },
    rateLimit: { enabled: true, storage: "database" },
    session: { cookieCache: { enabled: true, maxAge: 3600 } },
    emailAndPassword: { enabled: true },
    emailVerification: {
      async sendVerificationEmail({ user, url }) {
        await transport.sendMail({
          from: "Acme <verify@acme.example>",
          to: user.email,
          subject: "Verify your email address",
          text: `Open this link to verify your address:\n\n${url}\n`,
          html: `<p><a href="${url}">Verify your address</a></p>`,
        });
      },
    },
  });
}
