import pg from "pg";

/** Runs SQL on a connection of its own, outside the product's pool and deadlines. */
export async function administer(url, text, values = undefined) {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

export const urlOfDatabase = (url, name) => Object.assign(new URL(url), { pathname: `/${name}` }).href;
