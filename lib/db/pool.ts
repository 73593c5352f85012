import pg from "pg";
import { cancelStatement } from "./cancel.ts";
import { connectionConfig } from "./connection-config.ts";
import { redactDatabaseError } from "./errors.ts";
import { backendKeyOf, socketOf } from "./pg-internals.ts";

export type Run = (config: pg.QueryConfig) => Promise<pg.QueryResult>;

/** What outlasts one loan of a connection. */
export type Session = {
  openedAt: number;
  /** How long it has been lent since its plans were made. */
  workedMs: number;
  /** A pooler answers with a process ID of its own, and would lose a named statement between transactions. */
  isPooled?: boolean;
  /** A COMMIT stopped waiting for the synchronous standby. PostgreSQL only warns, and then reports success. */
  leftStandbyBehind?: boolean;
};

export type Connection = {
  run: Run;
  session: Session;
  /** Called once BEGIN is answered. Were it cancelled, the statements behind it would each commit alone. */
  allowCancel(): void;
  /** It is closed after this loan. */
  discard(): void;
};

export const POOL_SIZE = 10;
/** For a whole loan. Past it, the server is asked to cancel. */
export const DEADLINE_MS = 4000;
// A cancel that falls between two statements is lost, so it is repeated.
const CANCEL_PAUSE_MS = 250;
// Past this the socket is dropped, which is the only way out of a stalled network.
const GRACE_MS = 1000;
// While the address still leads to a read-only server, this bounds how often connections are replaced.
const MIN_LIFETIME_MS = 1000;

const rethrowRedacted = (error: unknown): never => {
  throw redactDatabaseError(error);
};

/** A connection keeps its place in the pool until its backend has ended, so that backends never pile up. */
export function openPool(url: string) {
  const pool = new pg.Pool({
    ...connectionConfig(url),
    max: POOL_SIZE,
    idleTimeoutMillis: 60_000,
    pipeline: true,
  });
  // A broken connection fails the statements on it, and leaves the pool; the events add nothing.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));

  const sessions = new WeakMap<pg.PoolClient, Session>();
  let renewedAt = Number.NEGATIVE_INFINITY;

  /** Every open connection is replaced at its next use, since the address may lead to another server by now. */
  function renew() {
    if (performance.now() - renewedAt >= MIN_LIFETIME_MS) renewedAt = performance.now();
  }

  async function close(client: pg.PoolClient) {
    const timer = setTimeout(() => socketOf(client).destroy(), GRACE_MS);
    await (client as unknown as pg.Client).end();
    clearTimeout(timer);
    client.release(true);
  }

  async function connect(): Promise<[pg.PoolClient, Session]> {
    for (;;) {
      const client = await pool.connect().catch(rethrowRedacted);
      const session = sessions.get(client) ?? { openedAt: performance.now(), workedMs: 0 };
      sessions.set(client, session);
      if (session.openedAt >= renewedAt) return [client, session];
      void close(client);
    }
  }

  async function lend<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const [client, session] = await connect();
    const socket = socketOf(client);
    const lentAt = performance.now();
    let mayCancel = false;
    let discarded = false;

    function giveUp(graceMs: number) {
      // A cancel that comes late must not hit the next borrower.
      discarded = true;
      if (mayCancel) cancelStatement(client as unknown as pg.Client);
      if (mayCancel && graceMs > 0) timer = setTimeout(giveUp, CANCEL_PAUSE_MS, graceMs - CANCEL_PAUSE_MS);
      else {
        socket.destroy();
        renew();
      }
    }
    let timer = setTimeout(giveUp, DEADLINE_MS, GRACE_MS);

    const run: Run = (config) => {
      // Statements that start together leave in one packet: a write to a socket costs more than most statements.
      if (!socket.writableCorked) {
        socket.cork();
        process.nextTick(() => socket.uncork());
      }
      // For its own promise, pg assigns a function literal to a property. V8 puts those straight into the old
      // generation, where each would keep its rows alive until the next full collection.
      return new Promise((resolve, reject) =>
        client.query(config, (error, result) =>
          error ? reject(redactDatabaseError(error)) : resolve(result),
        ),
      );
    };
    try {
      if (session.isPooled === undefined) {
        // The warning's text is translated, and its code is that of any other.
        client.on("notice", ({ routine }) => (session.leftStandbyBehind ||= routine === "SyncRepWaitForLSN"));
        const { rows } = await run({ text: "select pg_backend_pid() as pid" });
        session.isPooled = rows[0].pid !== backendKeyOf(client).processId;
      }
      return await work({
        run,
        session,
        allowCancel: () => (mayCancel = true),
        discard: () => (discarded = true),
      });
    } finally {
      clearTimeout(timer);
      session.workedMs += performance.now() - lentAt;
      if (discarded || socket.destroyed) void close(client);
      else client.release();
    }
  }

  return { lend, renew, close: () => pool.end() };
}

export type Pool = ReturnType<typeof openPool>;
