import type { Postproof } from "./postproof.ts";

type Database = Pick<Postproof, "sql">;

// Within the default retention.
const DAYS = 25;

/**
 * Adds finished verifications `from` to `to`, spread over the last `days`, with all the rows of real ones.
 * Number N has the user ID `seed-N`, the address `seed-N@hostM.example.test` (M is N modulo 50), the correlation
 * ID `seed-N` and the provider's message ID `provider-N`. Eight in ten are confirmed, one expired and one failed.
 */
async function insertAttempts({ sql }: Database, from: number, to: number, days: number) {
  // Release 0.1.0 has no `history`: it stores every event, and its digests are text.
  const [{ isFirstRelease } = {}] = await sql(
    `select to_regclass('postproof.history') is null as "isFirstRelease"`,
  );
  const digest = (text: string) =>
    `left(encode(sha256(convert_to(${text}, 'utf8')), 'hex'), 32)::${isFirstRelease ? "text" : "uuid"}`;
  const unlessFirstRelease = (text: string) => (isFirstRelease ? "" : text);
  // Ordered by time, as version 7 UUIDs are.
  const uuid = (kind: string) =>
    `(lpad(to_hex((extract(epoch from at) * 1000)::bigint), 12, '0') || left(md5('${kind}' || n), 20))::uuid`;
  await sql(`begin;
    set local session_replication_role = replica; set local work_mem = '256MB';
    create temporary table seed on commit drop as
      select n, at, email, ${digest("email")} as address_key, ${digest("'user_id:seed-' || n")} as user_key,
        nextval(pg_get_serial_sequence('postproof.users', 'id')) as user_id,
        ${uuid("v")} as verification_id, ${uuid("a")} as attempt_id, ${uuid(isFirstRelease ? "o" : "a")} as outbox_id,
        case n % 10 when 0 then 'failed' when 1 then 'expired' else 'confirmed' end as status
      from (select n, 'seed-' || n || '@host' || n % 50 || '.example.test' as email,
          now() - interval '1 hour' - interval '${days} days' * (${to} - n) / (${to} - ${from} + 1) as at
        from generate_series(${from}, ${to}) n) people;
    insert into postproof.users (id, key, external_id, created_at, verified_email, verified_address_key, verified_at)
      overriding system value
      select user_id, user_key, 'seed-' || n, seed.at, proof.* from seed
      left join lateral (select email, address_key, at where status = 'confirmed') proof on true;
    insert into postproof.verifications
        (id, user_id, email, address_key, domain, state, method, lifetime_seconds, begun_with_key, created_at, closed_at)
      select verification_id, user_id, email, address_key, split_part(email, '@', 2),
        case status when 'confirmed' then 'verified' else 'open' end, 'both', 1800, true, at,
        case status when 'confirmed' then at + interval '40 seconds' end from seed;
    insert into postproof.verification_attempts (id, verification_id, user_id, attempt_number, request_id,
        correlation_id, token_digest, code_digest, status, reason, provider_message_id, created_at, expires_at, confirmed_at
        ${unlessFirstRelease(", confirmed_by, confirmed_correlation_id")})
      select attempt_id, verification_id, user_id, 1, 'req_' || ${isFirstRelease ? "md5('r' || n)" : `left(${digest("'t' || n")}::text, 8) || left(md5('r' || n), 24)`}, 'seed-' || n,
        ${digest("'t' || n")}, ${digest("'c' || n")},
        status, case status when 'failed' then 'mailbox_unknown' when 'expired' then 'unused' end, 'provider-' || n,
        at, at + interval '30 minutes', case status when 'confirmed' then at + interval '40 seconds' end
        ${unlessFirstRelease(", case status when 'confirmed' then 'link' end, case status when 'confirmed' then md5('e' || n) end")} from seed;
    insert into postproof.email_outbox (id, event_type, aggregate_id, payload, tries, created_at, sent_at
        ${unlessFirstRelease(", first_try_at, first_route, first_reply")})
      select outbox_id, 'email_verification_requested', attempt_id, jsonb_build_object('attempt_id', attempt_id), 1, at,
        case when status <> 'failed' then at + interval '1 second' end
        ${unlessFirstRelease(", at + interval '0.1 seconds', 'default', case when status <> 'failed' then '250 OK' end")} from seed;
    insert into postproof.events (attempt_id, type, at, correlation_id)
      select attempt_id, e.type, at + e.after * interval '1 second', case e.type when 'token.consumed' then md5('e' || n) end
      from seed, lateral (values ('attempt.created', 0), ('outbox.committed', 0), ('delivery.claimed', 0.1),
        (case status when 'failed' then 'delivery.failed' else 'delivery.sent' end, 1),
        (case status when 'confirmed' then 'token.consumed' when 'expired' then 'attempt.expired' end, 40)) e(type, after)
      where e.type is not null ${unlessFirstRelease("and e.type in ('delivery.failed', 'attempt.expired')")};
    commit`);
}

/** Leaves the tables as they would be in a database that grew over days. */
async function age({ sql }: Database) {
  await sql("vacuum analyze");
  await sql("checkpoint");
}

export async function seedAttempts(database: Database, from: number, to: number, days = DAYS) {
  await insertAttempts(database, from, to, days);
  await age(database);
}

const TABLES = ["users", "verifications", "verification_attempts", "email_outbox", "events"];

/** The same for a database that nothing else uses yet. Indexed row by row, ten million would take hours. */
export async function seedManyAttempts({ sql }: Database, count: number) {
  const names = TABLES.map((table) => `postproof.${table}`);
  await sql("update pg_index set indisready = false where indrelid = any($1::regclass[])", [names]);
  await insertAttempts({ sql }, 1, count, DAYS);
  for (const name of names) await sql(`set maintenance_work_mem = '1GB'; reindex table ${name}`);
  await age({ sql });
}
