import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { LOOPBACK } from "../cli/local/ports.ts";

/** A network that puts the PostgreSQL at `url` some milliseconds away in each direction, and counts round trips. */
export async function startDistantDatabase(url: string, oneWayMs: number) {
  const sockets = new Set<Socket>();
  // Whatever is sent after an answer has come, on any connection, may have waited for it, and so is one trip further.
  let answeredTrip = 0;

  /** `tripOf` is asked as a chunk leaves, and `arrived` is told as it arrives. */
  function forward(from: Socket, to: Socket, tripOf: () => number, arrived: (trip: number) => void) {
    sockets.add(from.setNoDelay());
    from.on("error", () => {});
    from.on("data", (chunk) => {
      const trip = tripOf();
      setTimeout(() => {
        arrived(trip);
        to.write(chunk);
      }, oneWayMs);
    });
    from.once("close", () => {
      sockets.delete(from);
      setTimeout(() => to.destroySoon(), oneWayMs);
    });
  }

  const server = createServer((client) => {
    const database = connect(Number(new URL(url).port), new URL(url).hostname);
    let askedTrip = 0;
    forward(
      client,
      database,
      () => answeredTrip + 1,
      (trip) => {
        askedTrip = trip;
      },
    );
    forward(
      database,
      client,
      () => askedTrip,
      (trip) => {
        answeredTrip = Math.max(answeredTrip, trip);
      },
    );
  });
  await once(server.listen(0, LOOPBACK), "listening");
  const { port } = server.address() as AddressInfo;

  return {
    url: Object.assign(new URL(url), { host: `${LOOPBACK}:${port}` }).href,
    /** The longest chain of round trips, each after the last, while `work` ran. */
    async roundTripsOf(work: () => Promise<unknown>) {
      const before = answeredTrip;
      await work();
      return answeredTrip - before;
    },
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
