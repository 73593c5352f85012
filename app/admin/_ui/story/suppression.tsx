import type { Story } from "../../../../lib/history/story.ts";
import { Card, Facts, Moment, To } from "../components/basics.tsx";
import { Act, Actions } from "./actions.tsx";

const CAUSES = { mailbox_unknown: "The mailbox does not exist", complaint: "A mail was reported as spam" };

export const Suppression = ({
  of,
  attemptId,
}: {
  of: NonNullable<Story["suppression"]>;
  attemptId: string;
}) => (
  <Card title="No mail leaves for this address">
    <Facts
      of={{
        Why: of.attempt_id ? (
          <To href={`/admin/attempts/${of.attempt_id}`}>{CAUSES[of.reason]}</To>
        ) : (
          `${CAUSES[of.reason]}, says an imported list`
        ),
        Answer: of.detail && <samp>{of.detail}</samp>,
        Since: <Moment at={of.since} />,
        Until: <Moment at={of.until} />,
      }}
    />
    <Actions attemptId={attemptId}>
      <Act
        path="lift-suppression"
        name="Lift suppression"
        effect="The next mail to this address leaves. Mail that was withheld does not: resend afterwards."
        done="The suppression was lifted."
      />
    </Actions>
  </Card>
);
