"use client";
import { useParams } from "next/navigation";
import { Copy, Heading, To } from "../components/basics.tsx";
import { Loaded } from "../components/states.tsx";
import { Acting } from "./acting.tsx";
import { Situation, StoryView, useStory } from "./story.tsx";

export function AttemptPage() {
  const query = useStory(useParams<{ id: string }>().id);
  return (
    <>
      <Heading title={query.data?.masked_email ?? "Attempt"}>
        <To href="/admin">All activity</To>
        <Copy text={location.href} label="Copy link" />
      </Heading>
      <Acting>
        <Loaded query={query}>
          {(story) => (
            <>
              <Situation story={story} />
              <StoryView story={story} />
            </>
          )}
        </Loaded>
      </Acting>
    </>
  );
}
