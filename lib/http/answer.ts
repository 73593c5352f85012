/** What goes back to a caller. A `Response` holds the same, and makes a stream for it. */
export type Answer = {
  status: number;
  headers: Record<string, string>;
  body: string | Uint8Array<ArrayBuffer> | null;
};

/** Makes a route handler for Next. Our server calls its `answer` instead, and writes that straight to the socket. */
export function routeHandler<Rest extends unknown[]>(
  answer: (request: Request, ...rest: Rest) => Promise<Answer>,
) {
  async function handler(request: Request, ...rest: Rest): Promise<Response> {
    const { body, ...head } = await answer(request, ...rest);
    return new Response(body, head);
  }
  return Object.assign(handler, { answer });
}
