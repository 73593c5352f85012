import type { StackVariables } from "./stack-process.ts";

export type KitOptions = {
  /** Where the stack is: `process.env` by default, or the `env` of `startPostproof`. */
  env?: Partial<StackVariables>;
  /** One of the stack's `apps`, whose key the kit then uses. `default` by default. */
  app?: string;
  /** The domain of the addresses that the kit makes. `example.test` by default. */
  domain?: string;
  /** How long each wait may last. 15,000 by default. */
  timeoutMs?: number;
  /** Attempts from before this time are ignored for addresses and users of your own. Now by default. */
  since?: Date;
};

export function connection(env: KitOptions["env"] = process.env as KitOptions["env"]) {
  function need(name: keyof StackVariables) {
    const value = env?.[name]?.trim();
    if (value) return value;
    throw new Error(
      `${name} is not set. Use withPostproof or startPostproof, or the values of \`postproof local\`.`,
    );
  }

  /** Asks the local stack for what no production process offers. */
  async function control(action: string, body: object) {
    const response = await fetch(new URL(action, need("POSTPROOF_CONTROL_URL")), {
      method: "POST",
      headers: { authorization: `Bearer ${need("POSTPROOF_API_KEY")}` },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(30_000),
    });
    if (!response.ok) throw new Error(`The local stack refused "${action}": ${await response.text()}`);
  }

  return { need, control };
}
