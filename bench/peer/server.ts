// The peer on its own node:http adapter, with no Next.js.
import { createServer } from "node:http";
import { toNodeHandler } from "better-auth/node";
import { createAuth } from "./auth.ts";

createServer(toNodeHandler(createAuth(process.env))).listen(Number(process.env.PORT), "127.0.0.1");
