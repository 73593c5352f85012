import { type SmtpHeaders, tagsOf } from "../headers.ts";

export const postmarkHeaders: SmtpHeaders = (mail, route) => ({
  ...Object.fromEntries(
    Object.entries(tagsOf(mail, route)).map(([name, value]) => [`X-PM-Metadata-${name}`, value]),
  ),
  "X-PM-KeepID": "true",
  "X-PM-TrackLinks": "None",
  "X-PM-TrackOpens": "false",
});
