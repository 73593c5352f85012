import { useQuery } from "@tanstack/react-query";
import { formatDuration } from "../../../../lib/base/durations.ts";
import type { Story } from "../../../../lib/history/story.ts";
import { call, REFRESH_MS } from "../api.ts";
import { Card, Facts, searchPath, To } from "../kit/bits.tsx";
import { Actions, Cancel, Resend, ResetBudgets } from "./actions.tsx";
import { Attempts } from "./attempts.tsx";
import { DiagnosisCard } from "./diagnosis.tsx";
import { Suppression } from "./suppression.tsx";
import { Timeline } from "./timeline.tsx";
import { Webhooks } from "./webhooks.tsx";

export const useStory = (id: string, live = true) =>
  useQuery({
    queryKey: ["story", id],
    queryFn: () => call<Story>("GET", "story", { attempt_id: id }),
    refetchInterval: live && REFRESH_MS,
    refetchOnWindowFocus: live,
  });

const METHODS = { link: "a link", code: "a code", both: "a link and a code" };

export function StoryView({ story }: { story: Story }) {
  const { verification, attempts, attempt_id: id } = story;
  const number = attempts.find((attempt) => attempt.id === id)?.attempt_number;
  const newest = attempts.at(-1);
  return (
    <>
      <DiagnosisCard
        diagnosis={story.diagnosis}
        about={attempts.length > 1 ? `Mail ${number} of ${newest?.attempt_number}` : "What happened"}
      >
        {newest && newest.id !== id && verification.state === "open" && (
          <p>
            <strong>It has been resent since.</strong>{" "}
            <To href={`/admin/attempts/${newest.id}`}>
              Mail {newest.attempt_number}: {newest.diagnosis.title}
            </To>
          </p>
        )}
        <Actions attemptId={id}>
          {verification.state === "open" && <Resend />}
          <ResetBudgets />
          {verification.state === "open" && <Cancel />}
        </Actions>
      </DiagnosisCard>
      {story.suppression && <Suppression of={story.suppression} attemptId={id} />}
      {story.webhooks.length > 0 && <Webhooks webhooks={story.webhooks} />}
      <Timeline steps={story.timeline} numbered={attempts.length > 1} />
      <Attempts story={story} />
      <Card title="Verification">
        <Facts
          of={{
            Address: <To href={searchPath(`address:${id}`)}>All mail to this address</To>,
            Domain: <To href={searchPath(verification.domain)}>{verification.domain}</To>,
            "User ID": verification.user_id && (
              <To href={searchPath(`user:${id}`)}>
                <bdi>{verification.user_id}</bdi>
              </To>
            ),
            "Asked by": verification.begun_with_key
              ? "the host app, with its key"
              : "a visitor, without a key",
            Carries: `${METHODS[verification.method]}, for ${formatDuration(verification.lifetime_seconds)}`,
            ID: <code>{verification.id}</code>,
          }}
        />
      </Card>
    </>
  );
}
