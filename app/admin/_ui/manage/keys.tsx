"use client";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../api.ts";
import { Heading, Moment } from "../kit/bits.tsx";
import { Ask, Field, type Values } from "../kit/forms.tsx";
import { Loaded } from "../kit/states.tsx";
import { Table } from "../kit/table.tsx";
import { type Secret, ShownOnce } from "./shown-once.tsx";

type Key = { id: string; name: string; prefix: string; createdAt: string; revokedAt: string | null };

const COLUMNS = {
  Name: (key: Key) => <span className="strong">{key.name}</span>,
  Key: (key: Key) => <code>{key.prefix}…</code>,
  Created: (key: Key) => <Moment at={key.createdAt} />,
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

export function KeyList() {
  const query = useQuery({ queryKey: ["keys"], queryFn: () => call<Key[]>("GET", "keys") });
  const [secret, setSecret] = useState<Secret>();
  async function create(values: Values) {
    const { key } = await call<{ key: string }>("POST", "keys", values);
    setSecret({ about: `This is the key “${values.name}”.`, text: key });
  }
  return (
    <>
      <Heading title="API keys">
        <Ask button="Create a key" title="Create a key" submit="Create" send={create}>
          <Field label="Name" name="name" autoComplete="off" hint="The app that will hold it, say." />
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
              columns={COLUMNS}
              empty="There are no keys. Your app needs one to ask for verifications."
            />
          </div>
        )}
      </Loaded>
    </>
  );
}
