import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Found, Row } from "../../../../lib/history/search/search.ts";
import { call, REFRESH_MS } from "../api.ts";
import { Age, Copy, Status, To } from "../components/basics.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { Table, usePaging } from "../components/table.tsx";
import { useShowsApps } from "../shell.tsx";
import { Situation, StoryView, useStory } from "../story/story.tsx";
import { User } from "../story/user.tsx";
import { Refusals } from "./refusals.tsx";
import type { Search } from "./use-search.ts";

const COLUMNS = {
  Address: (row: Row) => (
    <To className="strong" href={`/admin/attempts/${row.id}`}>
      {row.masked_email}
    </To>
  ),
  Purpose: (row: Row) => row.purpose,
  Status: (row: Row) => <Status status={row.status} />,
  Diagnosis: (row: Row) => row.diagnosis.title,
  Tries: (row: Row) => row.tries,
  "Correlation ID": (row: Row) => <code className="muted">{row.correlation_id}</code>,
  Age: (row: Row) => <Age at={row.created_at} />,
};

function Nothing({ search, more }: { search: Search; more: boolean }) {
  if (more)
    return (
      <Notice title="None among these attempts">Older ones may match: press Older to look further.</Notice>
    );
  if (search.isFiltered)
    return <Notice title="Nothing passes these filters">Widen them, or take one away.</Notice>;
  if (!search.input.q) {
    return <Notice title="No mail yet">Each verification shows here as soon as your app asks for it.</Notice>;
  }
  return (
    <Notice title="Nothing found">
      The request may never have arrived, the address may be spelt another way, or its record was purged or
      erased. Ask for the Reference at the foot of the mail or page. A code cannot be searched for, nor a link
      that is cut short.
    </Notice>
  );
}

function OnlyStory({ id, live }: { id: string; live: boolean }) {
  return <Loaded query={useStory(id, live)}>{(story) => <StoryView story={story} />}</Loaded>;
}

function OnlySituation({ id, live, isOneStory }: { id: string; live: boolean; isOneStory: boolean }) {
  return (
    <Loaded query={useStory(id, live)}>
      {(story) => (
        <Situation story={story} about={isOneStory ? undefined : `Current state of ${story.masked_email}`} />
      )}
    </Loaded>
  );
}

export function Results({ search, live }: { search: Search; live: boolean }) {
  const { cursor, buttons } = usePaging();
  const input = { ...search.input, cursor };
  const query = useQuery({
    queryKey: ["search", input],
    queryFn: () => call<Found>("POST", "search", input),
    refetchInterval: live && REFRESH_MS,
    refetchOnWindowFocus: live,
  });

  useEffect(() => {
    if (query.data?.share) search.settle(query.data.share);
  });
  const columns = useShowsApps() ? { ...COLUMNS, App: (row: Row) => row.app } : COLUMNS;

  return (
    <Loaded query={query}>
      {({
        rows,
        refusals,
        users,
        refusal_leads,
        is_about_one_person: isAboutOnePerson,
        matched,
        share,
        next_cursor,
      }) => {
        const [newest] = rows;
        const hasAny = rows.length + refusals.length + users.length > 0;
        const isOneStory =
          isAboutOnePerson &&
          newest !== undefined &&
          rows.every((row) => row.verification_id === newest.verification_id);
        const situationId =
          (rows.find((row) => row.purpose !== "notice") ?? newest)?.id ?? refusals[0]?.attempt_id;
        const situation = situationId && isAboutOnePerson && (
          <OnlySituation id={situationId} live={live} isOneStory={isOneStory} />
        );
        return (
          <>
            {share && hasAny && (
              <div className="row spread">
                <p className="muted" role="status">
                  {matched.length > 0 ? `Matched by ${matched.join(" and ")}.` : "No mail matches."}
                </p>
                <Copy text={search.linkTo(share)} label="Copy link" />
              </div>
            )}
            {!refusal_leads && situation}
            {users.map((user) => (
              <User key={user.row} of={user} />
            ))}
            {refusals.length > 0 && <Refusals refusals={refusals} explains={refusal_leads} />}
            {newest && (
              <div className="card flush">
                <Table label="Attempts" rows={rows} keyOf={(row) => row.id} columns={columns} />
              </div>
            )}
            {!hasAny && <Nothing search={search} more={Boolean(next_cursor)} />}
            {buttons(next_cursor)}
            {refusal_leads && isOneStory && situation}
            {isOneStory && <OnlyStory id={newest.id} live={live} />}
          </>
        );
      }}
    </Loaded>
  );
}
