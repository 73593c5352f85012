import { showNotFound } from "../../lib/pages/not-found.ts";
import { pageRoute } from "../../lib/pages/page-route.ts";

export const GET = pageRoute(showNotFound);

export const POST = GET;
