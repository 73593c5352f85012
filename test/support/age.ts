import { administer } from "./administer.ts";
import { updateWindows } from "./budgets.ts";

let calls = 0;

/** Moves every time in the product's tables back by `interval`, as if that much had passed. */
export async function age(system, interval) {
  const updates = await system.sql(
    `select format('lock postproof.%I in exclusive mode; update postproof.%1$I set %2$s', table_name,
       string_agg(format('%1$I = %1$I - %2$L::interval', column_name, $1::text), ', ')) as text
     from information_schema.columns where table_schema = 'postproof' and data_type like 'timestamp%'
       and is_updatable = 'YES' and is_generated = 'NEVER'
     group by table_name`,
    // The odd microseconds keep a moved key from landing on one that has yet to move.
    [`${interval} ${++calls} microseconds`],
  );
  const ageWindows = `lock postproof.budgets in exclusive mode;
    ${updateWindows({ resetsAt: `w.resets_at - interval '${interval}'` })}`;
  // A table at a time, locked whole, so that it cannot deadlock with the product.
  await administer(
    system.environment.DATABASE_URL,
    [...updates.map(({ text }) => text), ageWindows].map((text) => `begin; ${text}; commit;`).join(""),
  );
}
