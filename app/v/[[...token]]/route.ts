import { confirmLink, renewLink, showLink } from "../../../lib/hosted-pages/link.ts";
import { formRoute, pageRoute } from "../../../lib/hosted-pages/page-route.ts";

export const GET = pageRoute(showLink);

export const POST = formRoute(
  { perIp: "confirm_per_ip", isCountedByHandler: true, handle: confirmLink },
  { resend: { perIp: "request_per_ip", handle: renewLink } },
);
