import { pageRoute } from "../../../lib/hosted-pages/page-route.ts";
import { serveAsset } from "../../../lib/hosted-pages/serve-asset.ts";

export const GET = pageRoute(serveAsset);
