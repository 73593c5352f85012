"use client";
import { formatDuration } from "../../../../lib/base/durations.ts";
import type { BudgetKind } from "../../../../lib/budgets/kinds.ts";
import type { Abuse } from "../../../../lib/history/dashboards/abuse.ts";
import { Card, formatCount, Moment } from "../components/basics.tsx";
import { Table } from "../components/table.tsx";
import { TimeChart } from "./charts.tsx";
import { Dashboard, ToSearch } from "./dashboard.tsx";
import { describeSample } from "./sample.ts";

const BUDGETS: Record<string, string> = {
  mail_per_address_with_key: "Mail to one address, with a key",
  mail_per_address_without_key: "Mail to one address, without a key",
  mail_per_inbox_with_key: "Mail to one inbox, with a key",
  mail_per_inbox_without_key: "Mail to one inbox, without a key",
  resend: "Resends of one verification",
  code_per_address: "Codes tried for one address",
  request_per_ip: "Requests from one caller",
  confirm_per_ip: "Confirmations from one caller",
  public_mail: "All mail without a key",
  bulk_mail: "Batches on a capped route",
  sign_in: "Staff sign-ins, one caller on one account",
  sign_in_total: "Staff sign-ins, one caller or one account",
} satisfies Record<BudgetKind, string>;

type BusiestProps = {
  title: string;
  note: string;
  name: string;
  unit: "Mails" | "Calls";
  rows: Abuse["addresses"];
};

const Busiest = ({ title, note, name, unit, rows }: BusiestProps) => (
  <Card title={title} note={note}>
    <Table
      label={title}
      counts
      rows={rows}
      keyOf={(row) => rows.indexOf(row)}
      empty="None among these."
      columns={{
        [name]: (row) =>
          row.search ? <ToSearch q={row.search}>{row.name}</ToSearch> : <code>{row.name}</code>,
        [unit]: (row) => formatCount(unit === "Calls" ? row.calls + row.refused : row.calls),
        Refused: (row) => formatCount(row.refused),
      }}
    />
  </Card>
);

const BURST_COLUMNS = {
  From: (burst: Abuse["bursts"][number]) => <Moment at={new Date(burst.at).toISOString()} />,
  "Made up or wrong": (burst: Abuse["bursts"][number]) => formatCount(burst.count),
};

function Recipients(figures: Pick<Abuse, "addresses" | "domains" | "mail_sample" | "refusal_sample">) {
  const { addresses, domains, mail_sample, refusal_sample } = figures;
  const sample = `Of ${describeSample(mail_sample, "mails")} and ${describeSample(refusal_sample, "refusals")}`;
  return (
    <>
      <Busiest title="Busiest addresses" note={sample} name="Address" unit="Mails" rows={addresses} />
      <Busiest title="Busiest domains" note={sample} name="Domain" unit="Mails" rows={domains} />
    </>
  );
}

function Figures({ bad_tokens, bursts, budgets, callers, ...more }: Abuse) {
  return (
    <div className="grid">
      <Card title="Bad tokens">
        <TimeChart
          title="Bad tokens over time"
          steps={bad_tokens}
          stacked
          lines={{
            made_up: { name: "Made up", color: "four" },
            wrong_code: { name: "Wrong code", color: "two" },
            dead: { name: "Used or expired", color: "one" },
          }}
        />
      </Card>
      <Card title="Bursts of bad tokens" note="Times with far more than usual">
        <Table
          label="Bursts"
          counts
          rows={bursts}
          keyOf={(burst) => burst.at}
          empty="No burst in this period."
          columns={BURST_COLUMNS}
        />
      </Card>
      <Card title="Spent budgets">
        <Table
          label="Spent budgets"
          counts
          rows={budgets}
          keyOf={(budget) => budget.label}
          empty="No call was refused for a budget."
          columns={{
            Budget: ({ label }) => BUDGETS[label] ?? label,
            Refused: (budget) => formatCount(budget.count),
          }}
        />
      </Card>
      <Busiest
        title="Busiest callers"
        note={`Calls that count against a limit per IP address, for up to ${formatDuration(more.caller_seconds)}`}
        name="Hashed network"
        unit="Calls"
        rows={callers}
      />
      <Recipients {...more} />
    </div>
  );
}

export const AbusePage = () => (
  <Dashboard<Abuse> title="Abuse" path="abuse">
    {(abuse) => <Figures {...abuse} />}
  </Dashboard>
);
