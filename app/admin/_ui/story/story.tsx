import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { formatDuration } from "../../../../lib/base/durations.ts";
import type { Story } from "../../../../lib/history/story.ts";
import { call, REFRESH_MS } from "../api.ts";
import { Card, Facts, searchPath, To } from "../components/basics.tsx";
import { useShowsApps } from "../shell.tsx";
import { Actions, Cancel, Resend, ResetBudgets } from "./actions.tsx";
import { Attempts } from "./attempts.tsx";
import { DiagnosisCard } from "./diagnosis.tsx";
import { Suppression } from "./suppression.tsx";
import { Timeline } from "./timeline.tsx";
import { User } from "./user.tsx";
import { Webhooks } from "./webhooks.tsx";

export const useStory = (id: string, live = true) =>
  useQuery({
    queryKey: ["story", id],
    queryFn: () => call<Story>("GET", "story", { attempt_id: id }),
    refetchInterval: live && REFRESH_MS,
    refetchOnWindowFocus: live,
    // A search follows the newest mail, and the story must not vanish each time that one comes.
    placeholderData: keepPreviousData,
  });

const PURPOSES = {
  signup: "a first proof (signup)",
  change: "a new address (change)",
  reverify: "proof that it is still the same person (reverify)",
  notice: "to tell the old address of a change (notice)",
};

const METHODS = { link: "a link", code: "a code", both: "a link and a code" };

function aboutOf({ attempts, diagnosed_attempt_id }: Story) {
  const diagnosed = attempts.find(({ id }) => id === diagnosed_attempt_id);
  if (!diagnosed) return "Current state, from another request for this address";
  return attempts.length > 1
    ? `Current state, from mail ${diagnosed.attempt_number} of ${attempts.at(-1)?.attempt_number}`
    : "What happened";
}

/** How things stand for the person, with what support can do about it. */
export function Situation({ story, about = aboutOf(story) }: { story: Story; about?: string }) {
  const { verification, attempts, diagnosed_attempt_id: id } = story;
  const isElsewhere = !attempts.some((attempt) => attempt.id === id);
  const isOpen = verification.state === "open";
  return (
    <DiagnosisCard diagnosis={story.diagnosis} about={about}>
      {isElsewhere && (
        <p>
          <To href={`/admin/attempts/${id}`}>Go to that request</To>. The buttons and the timeline below
          belong to the one that you looked up.
        </p>
      )}
      <Actions attemptId={story.attempt_id}>
        {isOpen && <Resend />}
        {verification.purpose !== "notice" && <ResetBudgets />}
        {isOpen && <Cancel />}
      </Actions>
    </DiagnosisCard>
  );
}

/** What the situation is drawn from. */
export function StoryView({ story }: { story: Story }) {
  const { verification, attempts, attempt_id: id } = story;
  const isNotice = verification.purpose === "notice";
  const showsApps = useShowsApps();
  return (
    <>
      {story.suppression && <Suppression of={story.suppression} attemptId={id} />}
      {story.webhooks.length > 0 && <Webhooks webhooks={story.webhooks} />}
      <Timeline steps={story.timeline} numbered={attempts.length > 1} />
      <Attempts story={story} />
      <Card title="Verification">
        <Facts
          of={{
            App: showsApps && verification.app,
            Purpose: PURPOSES[verification.purpose],
            Address: <To href={searchPath(`address:${id}`)}>All mail to this address</To>,
            Domain: <To href={searchPath(verification.domain)}>{verification.domain}</To>,
            "Asked by":
              !isNotice &&
              (verification.begun_with_key ? "the host app, with its key" : "a visitor, without a key"),
            Carries: isNotice
              ? "no link or code"
              : `${METHODS[verification.method]}, for ${formatDuration(verification.lifetime_seconds)}`,
            ID: <code>{verification.id}</code>,
          }}
        />
      </Card>
      {story.user && <User of={story.user} attemptId={id} />}
    </>
  );
}
