import type { ReactNode } from "react";
import type { Overview } from "../../../../lib/history/dashboards/overview.ts";
import { Card, formatCount } from "../components/basics.tsx";
import { Table } from "../components/table.tsx";
import { ToSearch } from "./dashboard.tsx";
import { describeSample } from "./sample.ts";

type Stages = Overview["funnel"]["domains"][number];
type Props = { by: string; rows: Stages[]; note: string; nameOf(row: Stages): ReactNode };

const StagesBy = ({ by, rows, note, nameOf }: Props) => (
  <Card title={`Where people are lost, by ${by.toLowerCase()}`} note={note}>
    <Table
      label={`Verifications by ${by.toLowerCase()}`}
      counts
      rows={rows}
      keyOf={(row) => row.name}
      empty="None among these mails."
      columns={{
        [by]: nameOf,
        Requested: (row) => formatCount(row.requested),
        Sent: (row) => formatCount(row.sent),
        Opened: (row) => formatCount(row.opened),
        Confirmed: (row) => formatCount(row.confirmed),
      }}
    />
  </Card>
);

export function Funnel({ funnel, mail_sample }: Pick<Overview, "funnel" | "mail_sample">) {
  const note = `Verifications, counted from ${describeSample(mail_sample, "mails")}`;
  return (
    <>
      <StagesBy by="Purpose" note={note} rows={funnel.purposes} nameOf={({ name }) => name} />
      <StagesBy
        by="Domain"
        note={note}
        rows={funnel.domains}
        nameOf={({ name }) => <ToSearch q={name}>{name}</ToSearch>}
      />
    </>
  );
}
