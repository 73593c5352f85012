import { signingSecrets } from "../../config/secret-types.ts";

export const resendSettings = { reports: { POSTPROOF_RESEND_WEBHOOK_SECRET: signingSecrets } };
