import type { SecureContext } from "node:tls";
import { urlToHttpOptions } from "node:url";
import type { Dispatcher } from "undici";
import { type Proxies, proxyFor } from "../../config/proxies.ts";
import { STOPPED, type TryControl } from "../transport.ts";

export type HttpCall = {
  method: "GET" | "POST";
  /** Left out, it is the path and query of the client's URL. */
  path?: string;
  headers: Record<string, string>;
  body?: string | Buffer;
};

/** `body` is cut short where it was too long or too slow: the status still counts. */
export type HttpAnswer = {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
};

export type HttpFailure = {
  failure: "withheld" | "timeout" | "tls" | "connection";
  /** False where the server certainly saw nothing of the call. */
  hasLeft: boolean;
  /** An error's code or our own words, and never the server's. */
  detail: string;
};

type Options = { timeoutSeconds: number; proxies: Proxies; secureContext?: SecureContext };

// Under the five seconds after which many servers drop an idle connection. A call that meets the drop may have arrived.
const MAX_IDLE_MS = 4000;
const MAX_ANSWER_BYTES = 64 * 1024;
const TLS_ERROR_CODE = /CERT|TLS|SSL|SIGNATURE/;

/**
 * Calls one server over kept connections, through the proxy if there is one. It follows no redirect and repeats no
 * call. A password in the URL is sent as HTTP Basic. Throws an OperatorError for a proxy that cannot be used.
 */
export function openHttpClient(target: string, { timeoutSeconds, proxies, secureContext }: Options) {
  const url = new URL(target);
  const { auth } = urlToHttpOptions(url);
  const ownHeaders = {
    "user-agent": "Postproof",
    ...(auth && { authorization: `Basic ${Buffer.from(auth).toString("base64")}` }),
  };
  const proxy = proxyFor(url, proxies);
  const underWay = new Set<(cause: string) => void>();
  let isClosed = false;
  let opening: Promise<Dispatcher> | undefined;

  const openAgent = async () =>
    new (await import("undici")).EnvHttpProxyAgent({
      httpProxy: proxy,
      httpsProxy: proxy,
      noProxy: proxies.NO_PROXY,
      allowH2: false,
      connect: { secureContext },
      connectTimeout: timeoutSeconds * 1000,
      // The call's own deadline covers these.
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: MAX_IDLE_MS,
    });

  /** Makes one call within the deadline, and never rejects. */
  function call(given: HttpCall, control?: TryControl): Promise<HttpAnswer | HttpFailure> {
    if (isClosed) return Promise.resolve({ failure: "connection", hasLeft: false, detail: STOPPED });
    const { promise, resolve } = Promise.withResolvers<HttpAnswer | HttpFailure>();
    const chunks: Buffer[] = [];
    let bytes = 0;
    let head: Omit<HttpAnswer, "body"> | undefined;
    let sending: Dispatcher.DispatchController | undefined;

    function end(failure: HttpFailure["failure"], detail: string) {
      if (!underWay.delete(cutOff)) return;
      clearTimeout(deadline);
      const body = Buffer.concat(chunks).toString("utf8", 0, MAX_ANSWER_BYTES);
      resolve(head ? { ...head, body } : { failure, detail, hasLeft: Boolean(sending) });
    }
    function cutOff(cause: string) {
      if (!underWay.has(cutOff)) return;
      end("timeout", cause);
      sending?.abort(new Error(cause));
    }
    const fail = ({ code, message }: NodeJS.ErrnoException) =>
      end(
        TLS_ERROR_CODE.test(code ?? "") ? "tls" : "connection",
        code === "UND_ERR_ABORTED" ? message : (code ?? "The connection failed"),
      );

    const handler: Dispatcher.DispatchHandler = {
      // undici calls this with the connection open, and before the first byte.
      onRequestStart(controller) {
        if (underWay.has(cutOff) && control?.mayHandOver() === false)
          end("withheld", "The call was withheld");
        if (underWay.has(cutOff)) sending = controller;
        else controller.abort(new Error("The call is over"));
      },
      onResponseStart(_controller, status, headers) {
        if (status >= 200) head = { status, headers };
      },
      onResponseData(_controller, chunk) {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > MAX_ANSWER_BYTES) cutOff("The answer is too long");
      },
      onResponseEnd: () => end("connection", "The connection was closed"),
      onResponseError: (_controller, error) => fail(error),
    };

    underWay.add(cutOff);
    const deadline = setTimeout(cutOff, timeoutSeconds * 1000, `No answer in ${timeoutSeconds} s`);
    control?.onCutOff(cutOff);
    const { path = url.pathname + url.search, headers, ...rest } = given;
    const request = { ...rest, origin: url.origin, path, headers: { ...ownHeaders, ...headers } };
    opening ??= openAgent();
    opening.then((agent) => agent.dispatch(request, handler)).catch(fail);
    return promise;
  }

  return {
    call,
    /** Also ends the calls under way. */
    close() {
      isClosed = true;
      for (const cutOff of underWay) cutOff(STOPPED);
      opening?.then((agent) => agent.destroy()).catch(() => {});
    },
  };
}

/** The answer's JSON, or undefined where it is none. */
export function jsonOf({ body }: HttpAnswer): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
