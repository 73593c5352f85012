import { fingerprintOf } from "../../chaos/checker/evidence.ts";
import { APPS } from "../../chaos/rig/apps.ts";

/** The person's first address, and the one that they change to. */
export const [OLD, NEW] = ["person1a@example.test", "person1b@example.test"];

/**
 * Writes one person's evidence, step by step. Each call begins a transaction, which the steps after it join.
 * A request's name is also its verification's ID, its attempt's ID, its request ID, its token and its code.
 */
export function createRun() {
  const dump = [];
  const budgets = {
    mail: 5,
    inbox: 2,
    resend: 3,
    code: 5,
    requestPerIp: 10,
    confirmPerIp: 10,
    publicMail: 9,
  };
  const seen = [{ is: "setup", apps: APPS, budgets }];
  const [verifications, attempts] = [{}, {}];
  let tx = 0;
  let address = null;

  function insert(table, row) {
    dump.push({ table, row: { id: dump.length + 1, tx, ...row } });
    return dump.at(-1).row;
  }
  const witness = (row) => insert("witness.writes", row);
  const see = (entry) => seen.push({ at: 2 * seen.length, began: 2 * seen.length - 1, ...entry });
  insert("postproof.users", { id: 1, external_id: "user-1" });

  const run = {
    dump,
    seen,
    see,
    insert,
    call(operation, more = {}) {
      const correlationId = `call-${++tx}`;
      see({
        is: "call",
        app: "default",
        person: 1,
        correlationId,
        operation,
        status: 200,
        body: {},
        ...more,
      });
    },
    /** `mail` overrides what the route saw, and is false where none arrived. */
    add(id, { email = OLD, purpose = "signup", app = "default", mail = {}, ...more } = {}) {
      const row = {
        id,
        user_id: 1,
        app,
        email,
        address_key: email,
        purpose,
        state: "open",
        lifetime_seconds: 600,
      };
      verifications[id] = insert("postproof.verifications", { ...row, begun_with_key: true, ...more });
      const attempt = { id, verification_id: id, request_id: id, user_id: 1, correlation_id: `call-${tx}` };
      attempts[id] = insert("postproof.verification_attempts", { ...attempt, status: "sent" });
      witness({ kind: "attempt", attempt_id: id });
      const { sender: from, origin } = APPS.find(({ name }) => name === app);
      if (mail) see({ is: "mail", attemptId: id, from, origin, to: [email], token: id, code: id, ...mail });
    },
    request(id, { stored = {}, ...asked } = {}) {
      run.call("request", { status: 202, ...asked });
      const { email, purpose, app } = asked;
      run.add(id, { email, purpose, app, ...stored });
    },
    move(id, after) {
      attempts[id].status = after;
      witness({ kind: "move", attempt_id: id, after });
    },
    close(id, after) {
      verifications[id].state = after;
      witness({ kind: "closing", verification_id: id, before: "open", after });
    },
    end(id, state = "replaced") {
      run.move(id, "revoked");
      run.close(id, state);
    },
    write(email) {
      witness({ kind: "address", user_id: 1, before: address, after: fingerprintOf(email) });
      address = fingerprintOf(email);
    },
    set(email, more = {}) {
      run.call("setUser", { email, body: { user_id: "user-1", email, verified_at: "now" }, ...more });
      run.write(email);
    },
    /** The code of `spent`, typed in the request `id`. */
    prove(id, spent = id, proven = id) {
      run.call("confirm", { requestId: id, code: spent, body: { request_id: id } });
      run.move(spent, "confirmed");
      run.close(proven, "verified");
      if (verifications[proven].purpose !== "reverify") run.write(verifications[proven].email);
    },
    notify(id, { email = OLD, mail = {} } = {}) {
      const plain = { token: undefined, code: undefined, addresses: ["p***@example.test"] };
      run.add(id, { purpose: "notice", email, mail: mail && { ...plain, ...mail } });
    },
  };
  return run;
}
