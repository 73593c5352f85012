import { type SmtpHeaders, tagsOf } from "../headers.ts";

/** No header turns its tracking off: that is done on the link itself. */
export const sesHeaders: SmtpHeaders = (mail, route) => ({
  "X-SES-MESSAGE-TAGS": Object.entries(tagsOf(mail, route))
    .map((tag) => tag.join("="))
    .join(", "),
  ...(route.POSTPROOF_SES_CONFIGURATION_SET && {
    "X-SES-CONFIGURATION-SET": route.POSTPROOF_SES_CONFIGURATION_SET,
  }),
});
