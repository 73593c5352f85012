import { Agent, type IncomingHttpHeaders, request } from "node:http";
import { LOOPBACK } from "../../cli/local/ports.ts";

export type Exchange = { method: string; path: string; headers: Record<string, string>; body?: unknown };
/** `status` is 0 where no answer came, and `refused` says that nothing was sent either. */
export type Answer = { status: number; headers: IncomingHttpHeaders; text: string; refused?: boolean };

// Past the product's own deadline, so that only a frozen process or a large batch meets it.
const TIMEOUT_MS = 10_000;

// `fetch` would take three times the processor time, which the product needs.
const agent = new Agent({ keepAlive: true, maxFreeSockets: 4096, timeout: 30_000 });

export function exchange(port: number, { method, path, headers, body }: Exchange): Promise<Answer> {
  return new Promise((resolve) => {
    const fail = (error: NodeJS.ErrnoException) =>
      resolve({ status: 0, headers: {}, text: "", refused: error.code === "ECONNREFUSED" });
    const sent = request(
      { agent, host: LOOPBACK, port, method, path, headers, timeout: TIMEOUT_MS },
      (response) => {
        let text = "";
        response.setEncoding("utf8").on("error", fail);
        response.on("data", (chunk) => {
          text += chunk;
        });
        response.on("end", () =>
          resolve({ status: response.statusCode ?? 0, headers: response.headers, text }),
        );
      },
    );
    sent.on("timeout", () => sent.destroy()).on("error", fail);
    sent.end(body instanceof URLSearchParams ? String(body) : JSON.stringify(body));
  });
}
