import { correctAddress, sendAgain, showInbox, submitCode } from "../../../lib/hosted-pages/inbox.ts";
import { formRoute, pageRoute } from "../../../lib/hosted-pages/page-route.ts";

export const GET = pageRoute(showInbox);

export const POST = formRoute(
  { perIp: "confirm_per_ip", isCountedByHandler: true, handle: submitCode },
  {
    resend: { perIp: "request_per_ip", handle: sendAgain },
    correct: { perIp: "confirm_per_ip", handle: correctAddress },
  },
);
