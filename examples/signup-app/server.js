import { serve } from "@hono/node-server";
import { createApp } from "./app.js";

const port = Number(process.env.APP_PORT ?? 4000);
const url = `http://127.0.0.1:${port}`;
serve({ fetch: createApp(url).fetch, hostname: "127.0.0.1", port }, () => console.log(`Sign up at ${url}`));
