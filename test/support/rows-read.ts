/** How many rows and index entries of our tables this transaction has read so far. */
export async function rowsRead(tx, schema = "postproof") {
  const [{ rows }] = await tx.query(
    `select sum(pg_stat_get_xact_tuples_returned(oid))::int as rows from pg_class
    where relnamespace = $1::regnamespace`,
    [schema],
  );
  return rows;
}
