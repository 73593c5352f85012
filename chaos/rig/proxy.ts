import { EventEmitter, once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, LOOPBACK } from "../../cli/local/ports.ts";

/** A network to the PostgreSQL at `url`, which takes `delayMs` each way and can be cut, stalled, narrowed or moved. */
export async function startProxy(url: string, { delayMs = 0 } = {}) {
  const sockets = new Set<Socket>();
  const changes = new EventEmitter().setMaxListeners(0);
  let target = new URL(url);
  let stalled = false;
  let bytesPerSecond = 0;
  let busyUntil = 0;

  function forward(from: Socket, to: Socket) {
    sockets.add(from.setNoDelay());
    from.on("error", () => {});
    from.on("data", async (chunk) => {
      if (delayMs) await sleep(delayMs);
      if (!stalled && !bytesPerSecond) return void to.write(chunk);
      from.pause();
      while (stalled) await once(changes, "change");
      if (bytesPerSecond) {
        busyUntil = Math.max(busyUntil, performance.now()) + (1000 * chunk.length) / bytesPerSecond;
        await sleep(Math.max(0, busyUntil - performance.now()));
      }
      to.write(chunk);
      from.resume();
    });
    from.once("close", async () => {
      sockets.delete(from);
      if (delayMs) await sleep(delayMs);
      // A stalled network does not tell one end that the other has given up.
      while (stalled) await once(changes, "change");
      to.destroySoon();
    });
  }

  const server = createServer((client) => {
    const database = connect(Number(target.port), target.hostname);
    forward(client, database);
    forward(database, client);
  });
  const port = await freePort();
  await once(server.listen(port, LOOPBACK), "listening");

  function cut() {
    for (const socket of sockets) socket.destroy();
  }

  function stall(next: boolean) {
    stalled = next;
    changes.emit("change");
  }

  return {
    url: Object.assign(new URL(url), { host: `${LOOPBACK}:${port}` }).href,
    cut,
    stall,
    /** New connections reach this server, and open ones stay where they are, as when a name in DNS moves. */
    moveTo(next: string) {
      target = new URL(next);
    },
    /** All connections share this many bytes a second; 0 lifts the limit. */
    narrow(next: number) {
      bytesPerSecond = next;
    },
    async stop() {
      server.close();
      stall(false);
      cut();
    },
  };
}
