import type { Sql } from "./database.ts";
import { DatabaseUnavailable, DENIED } from "./errors.ts";
import { text } from "./fields.ts";
import { statement } from "./statement.ts";

// The catalogue can be read without any grant. Where several tables of a schema lack one, they are named as a whole.
const MISSING = statement(
  { gives: { grant: text("format('GRANT %s ON %s TO %I;', privileges, object, current_user)") } },
  (_, columns) => `
    with ours as (
      select oid, nspname, case nspname when 'postproof_migrations' then '{SELECT}'::text[]
        else '{SELECT,INSERT,UPDATE,DELETE}' end as needed
      from pg_namespace where nspname in ('postproof', 'postproof_queue', 'postproof_migrations')
    )
    select ${columns} from (
      select 'USAGE' as privileges, 'SCHEMA ' || string_agg(nspname, ', ' order by nspname) as object
      from ours where not has_schema_privilege(oid, 'USAGE') having count(*) > 0
      union all
      select string_agg(distinct privilege, ', '), case count(distinct c.oid)
        when 1 then format('%I.%I', nspname, min(c.relname)) else 'ALL TABLES IN SCHEMA ' || nspname end
      from ours join pg_class c on c.relnamespace = ours.oid and c.relkind in ('r', 'p', 'v'), unnest(needed) privilege
      where not has_table_privilege(c.oid, privilege) group by nspname
      union all
      -- That of an identity column, which depends on its table, needs no grant.
      select 'USAGE, SELECT', format('SEQUENCE %I.%I', nspname, c.relname)
      from ours join pg_class c on c.relnamespace = ours.oid join pg_sequence s on s.seqrelid = c.oid
      where nspname = 'postproof'
        and not (has_sequence_privilege(s.seqrelid, 'USAGE') and has_sequence_privilege(s.seqrelid, 'SELECT'))
        and not exists (select from pg_depend where objid = c.oid and deptype = 'i')
    ) missing order by privileges <> 'USAGE', object`,
);

/** The error that names each grant that this role lacks, if it lacks any. */
export async function lackOfGrants(sql: Sql): Promise<DatabaseUnavailable | undefined> {
  const grants = (await sql.run(MISSING, {})).map((row) => row.grant).join(" ");
  return grants
    ? new DatabaseUnavailable("permission denied", {
        sqlstate: DENIED,
        advice: `As the owner, run: ${grants}`,
      })
    : undefined;
}
