import { pageRoute } from "../../../lib/pages/page-route.ts";
import { serveAsset } from "../../../lib/pages/serve-asset.ts";

export const GET = pageRoute(serveAsset);
