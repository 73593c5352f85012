import { expect, test } from "vitest";
import { runCommand } from "../support/command.ts";

/** The help of this command and of all beneath it. */
async function helpOf(words) {
  const { code, stdout } = await runCommand([...words, "--help"], {});
  const listed =
    stdout
      .split("Commands:")[1]
      ?.split("\n\n")[0]
      .match(/(?<=^ {2})[a-z-]+/gm) ?? [];
  const beneath = await Promise.all(
    listed.filter((name) => name !== "help").map((name) => helpOf([...words, name])),
  );
  return [{ name: words.join(" "), code, stdout }, ...beneath.flat()];
}

test("every command has help with an example of itself, and needs no setting for it", async () => {
  const all = await helpOf([]);
  expect(all.map(({ name }) => name)).toEqual(expect.arrayContaining(["local", "serve", "keys create"]));
  for (const { name, code, stdout } of all) {
    expect(code, name).toBe(0);
    expect(stdout.split("Example:")[1], name).toContain(`postproof ${name}`);
  }
});
