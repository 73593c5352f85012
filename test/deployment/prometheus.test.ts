import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { freePort } from "../../cli/local/ports.ts";
import { scratchFolder } from "../support/files.ts";
import { systemForFile } from "../support/system.ts";
import { addWeb } from "../support/web.ts";
import { documented, startProgram } from "./programs.ts";

const system = await systemForFile();
const { url, apiKey } = await addWeb(system);

test("promtool finds nothing to lint in /metrics", async () => {
  const input = await (
    await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${apiKey}` } })
  ).text();
  expect(input).toContain("# TYPE postproof_time_to_send_seconds histogram");
  expect(execFileSync("promtool", ["check", "metrics"], { input, encoding: "utf8" })).toBe("");
});

test("Prometheus scrapes with the documented settings, and every series of the alerts is there from the start", async () => {
  const [folder, port] = [scratchFolder(), await freePort()];
  const config = documented("monitoring.md", {
    "127.0.0.1:3000": new URL(url).host,
    "/etc/prometheus": folder,
    "30s": "1s",
  });
  writeFileSync(join(folder, "prometheus.yml"), config);
  writeFileSync(join(folder, "postproof.key"), `${apiKey}\n`);
  copyFileSync("deploy/alerts.yml", join(folder, "postproof-alerts.yml"));
  const flags = [
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    `--web.listen-address=127.0.0.1:${port}`,
  ];
  await startProgram(["prometheus", ...flags], port, { cwd: folder });
  const query = async (expr) =>
    (
      await (
        await fetch(`http://127.0.0.1:${port}/api/v1/query?${new URLSearchParams({ query: expr })}`)
      ).json()
    ).data.result;

  await expect.poll(() => query("postproof_workers == 1")).toHaveLength(1);
  const selectors = readFileSync("deploy/alerts.yml", "utf8")
    .replace(/postproof:(\w+):increase15m/g, "postproof_$1_total")
    .match(/postproof_\w+(\{[^}]*\})?/g);
  for (const selector of new Set(selectors))
    await expect.poll(() => query(selector), { message: selector }).not.toEqual([]);
});
