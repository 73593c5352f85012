import { run as execute } from "../../cli/local/programs.ts";
import { startPostproof } from "../../lib/testing/index.ts";
import { createClient } from "../../packages/client/src/index.ts";
import { median, medianMs, printTable, range } from "../figures.ts";
import { callOnce } from "../load.ts";

const nodeMs = (...args: string[]) => medianMs(9, () => execute(process.execPath, args));

/** What a developer waits for: the command, the client, and the stack that `withPostproof` runs. */
export async function run() {
  // The first start may have to fetch programs.
  const { env, stop } = await startPostproof();
  const [url, apiKey] = [env.POSTPROOF_URL, env.POSTPROOF_API_KEY];
  const client = createClient({ url, apiKey });
  const { request_id } = await client.request({ email: "jo@example.test" });
  const bare = {
    path: `/api/v1/verifications/${request_id}`,
    headers: { authorization: `Bearer ${apiKey}` },
  };
  await medianMs(1000, () => client.status(request_id));
  const byFetch = await medianMs(1000, () => callOnce(url, bare));
  const byClient = await medianMs(1000, () => client.status(request_id));
  await stop();

  const starts: number[] = [];
  for (const _ of range(5)) {
    const startedAt = performance.now();
    const stack = await startPostproof();
    starts.push(performance.now() - startedAt);
    await stack.stop();
  }

  printTable(
    ["Measure", "Median ms"],
    [
      ["Node.js with nothing to do", await nodeMs("--eval", "")],
      ["Node.js importing postproof/client", await nodeMs("--eval", 'import("postproof/client")')],
      ["postproof --help", await nodeMs("bin/postproof.js", "--help")],
      ["A status call by bare fetch", byFetch],
      ["A status call by the client", byClient],
      ["A second start of the test stack", median(starts)],
    ],
  );
}
