import { showNotFound } from "../../lib/hosted-pages/not-found.ts";
import { pageRoute } from "../../lib/hosted-pages/page-route.ts";

export const GET = pageRoute(showNotFound);

export const POST = GET;
