import { formRoute, pageRoute } from "../lib/hosted-pages/page-route.ts";
import { showForm, submitAddress } from "../lib/hosted-pages/request-form.ts";

export const GET = pageRoute(showForm);

export const POST = formRoute({ perIp: "request_per_ip", handle: submitAddress });
