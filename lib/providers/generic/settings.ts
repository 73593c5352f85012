import { signingSecrets } from "../../config/secret-types.ts";

export const genericSettings = { reports: { POSTPROOF_GENERIC_WEBHOOK_SECRET: signingSecrets } };
