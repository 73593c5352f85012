"use client";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { monitorsAllApps, SCOPES, type Scope } from "../../../../lib/contract/scopes.ts";
import { call } from "../api.ts";
import { Heading, Moment } from "../components/basics.tsx";
import { Ask, Choice, Field, optionsOf, type Values } from "../components/forms.tsx";
import { Loaded } from "../components/states.tsx";
import { Table } from "../components/table.tsx";
import { useMe } from "../shell.tsx";
import { type Secret, ShownOnce } from "./shown-once.tsx";

type Key = {
  id: string;
  name: string;
  app: string;
  scopes: Scope[] | null;
  prefix: string;
  createdAt: string;
  lastUsedAt: string | null;
  revokedAt: string | null;
};

const NAME = { Name: (key: Key) => <span className="strong">{key.name}</span> };
const APP = { App: (key: Key) => (monitorsAllApps(key) ? "all apps" : key.app) };
const COLUMNS = {
  Key: (key: Key) => <code>{key.prefix}…</code>,
  Scopes: (key: Key) => key.scopes?.join(", ") ?? "all",
  Created: (key: Key) => <Moment at={key.createdAt} />,
  "Last used": ({ lastUsedAt }: Key) =>
    lastUsedAt ? <Moment at={lastUsedAt} /> : <span className="muted">no use recorded</span>,
  State: ({ revokedAt }: Key) => (
    <span className={`badge ${revokedAt ? "closed" : "success"}`}>{revokedAt ? "revoked" : "live"}</span>
  ),
  Actions: ({ id, name, revokedAt }: Key) =>
    !revokedAt && (
      <Ask
        small
        danger
        button="Revoke"
        title={`Revoke the key “${name}”?`}
        submit="Revoke"
        send={() => call("DELETE", "keys", { id })}
      >
        <p>Every call with it is refused from then on. This cannot be undone.</p>
      </Ask>
    ),
};

const ALLOWS: Record<Scope, string> = {
  verify: "request, confirm and cancel; read and set users",
  history: "read attempts",
  erase: "erase users and addresses",
  metrics: "read /metrics",
};

const Scopes = () => (
  <fieldset>
    <legend>Scopes</legend>
    {SCOPES.map((scope) => (
      <label key={scope} className="toggle">
        <input type="checkbox" name={scope} defaultChecked />
        {scope}: {ALLOWS[scope]}
      </label>
    ))}
  </fieldset>
);

export function KeyList() {
  const { apps } = useMe();
  const query = useQuery({ queryKey: ["keys"], queryFn: () => call<Key[]>("GET", "keys") });
  const [secret, setSecret] = useState<Secret>();
  async function create({ name, app, ...ticked }: Values) {
    const chosen = SCOPES.filter((scope) => scope in ticked);
    if (chosen.length === 0) throw new Error("Tick at least one scope.");
    const scopes = chosen.length < SCOPES.length ? chosen : undefined;
    const { key } = await call<{ key: string }>("POST", "keys", { name, app, scopes });
    setSecret({ about: `This is the key “${name}”.`, text: key });
  }
  return (
    <>
      <Heading title="API keys">
        <Ask button="Create a key" title="Create a key" submit="Create" send={create}>
          <Field
            label="Name"
            name="name"
            autoComplete="off"
            hint="For example, the server that will use it."
          />
          {apps.length > 1 && <Choice label="App" name="app" options={optionsOf(apps)} />}
          <Scopes />
        </Ask>
      </Heading>
      <ShownOnce secret={secret} />
      <Loaded query={query}>
        {(keys) => (
          <div className="card flush">
            <Table
              label="API keys"
              rows={keys}
              keyOf={(key) => key.id}
              columns={{
                ...NAME,
                ...((apps.length > 1 || keys.some(({ app }) => app !== apps[0])) && APP),
                ...COLUMNS,
              }}
              empty="There are no keys. Your app needs one to ask for verifications."
            />
          </div>
        )}
      </Loaded>
    </>
  );
}
