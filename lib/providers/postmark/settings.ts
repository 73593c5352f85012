import { passwords } from "../../config/secret-types.ts";

export const postmarkSettings = {
  reports: { POSTPROOF_POSTMARK_WEBHOOK_SECRET: passwords("the password in the webhook's URL") },
};
