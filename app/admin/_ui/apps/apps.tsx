"use client";
import { useQuery } from "@tanstack/react-query";
import { useSearchParams } from "next/navigation";
import type { AppView } from "../../../../lib/admin/apps/apps.ts";
import { call, REFRESH_MS } from "../api.ts";
import { Card, Heading } from "../components/basics.tsx";
import { Choice, optionsOf } from "../components/forms.tsx";
import { Loaded } from "../components/states.tsx";
import { Table } from "../components/table.tsx";
import { NoRoute, stateColumns } from "../dashboards/routes.tsx";
import { useMe } from "../shell.tsx";
import { Preview } from "./preview.tsx";

type Setting = AppView["settings"][number];

const SETTINGS = {
  Setting: ({ name }: Setting) => <code>{name}</code>,
  Value: ({ value }: Setting) => (value ? <bdi>{value}</bdi> : <span className="muted">none</span>),
  Source: ({ source }: Setting) => <span className={source === "given" ? "strong" : "muted"}>{source}</span>,
};

const Details = ({ app }: { app: AppView }) => (
  <>
    <NoRoute routes={app.routes} />
    <Preview key={app.name} app={app} />
    <Card title="Routes" note="In order of preference">
      <Table
        label="Routes"
        rows={app.routes}
        keyOf={({ name }) => name}
        columns={{ ...stateColumns(app.routes), "Sends by": ({ way }) => way }}
      />
    </Card>
    <Card
      title="Settings"
      note="As this web process read them at its start. The operator changes them in its environment."
    >
      <Table label="Settings" rows={app.settings} keyOf={({ name }) => name} columns={SETTINGS} />
    </Card>
  </>
);

export function AppsPage() {
  const { apps } = useMe();
  const asked = useSearchParams().get("app") ?? "";
  const app = apps.includes(asked) ? asked : apps[0];
  const query = useQuery({
    queryKey: ["app", app],
    queryFn: () => call<AppView>("GET", "apps", { app }),
    refetchInterval: REFRESH_MS,
  });
  return (
    <>
      <Heading title="Apps">
        {apps.length > 1 && (
          <Choice
            label="App"
            options={optionsOf(apps)}
            value={app}
            onChange={({ target }) => history.pushState(null, "", `?app=${target.value}`)}
          />
        )}
      </Heading>
      <Loaded query={query}>{(found) => <Details app={found} />}</Loaded>
    </>
  );
}
