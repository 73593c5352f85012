import { confirmLink, renewLink, showLink } from "../../../lib/pages/link.ts";
import { formRoute, pageRoute } from "../../../lib/pages/page-route.ts";

export const GET = pageRoute(showLink);

export const POST = formRoute(
  { perIp: "confirm_per_ip", handle: confirmLink },
  { resend: { perIp: "request_per_ip", handle: renewLink } },
);
