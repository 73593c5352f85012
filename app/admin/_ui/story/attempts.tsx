import type { Story } from "../../../../lib/history/story.ts";
import { Facts, Moment, Status, To } from "../components/basics.tsx";

const code = (text: string | null) => text && <code>{text}</code>;

/** The verification's attempts side by side, each with its outbox row. */
export const Attempts = ({ story }: { story: Story }) => (
  <div className="attempts">
    {story.attempts.map(({ outbox, ...attempt }) => (
      <section
        key={attempt.id}
        className="card"
        aria-label={`Mail ${attempt.attempt_number}`}
        aria-current={story.attempts.length > 1 && attempt.id === story.attempt_id}
      >
        <header>
          <h2>
            <To href={`/admin/attempts/${attempt.id}`}>Mail {attempt.attempt_number}</To>
          </h2>
          <Status status={attempt.status} />
        </header>
        <div className="halves">
          <div>
            <h3>Attempt</h3>
            <Facts
              of={{
                Diagnosis: attempt.id !== story.diagnosed_attempt_id && attempt.diagnosis.title,
                Reason: code(attempt.reason),
                Requested: <Moment at={attempt.created_at} />,
                Expires: attempt.purpose !== "notice" && ["sent", "expired"].includes(attempt.status) && (
                  <Moment at={attempt.expires_at} />
                ),
                ID: code(attempt.id),
                "Request ID": code(attempt.request_id),
                "Correlation ID": code(attempt.correlation_id),
                "Provider's ID": code(attempt.provider_message_id),
              }}
            />
          </div>
          <div>
            <h3>Outbox row</h3>
            <Facts
              of={{
                Tries: outbox.tries,
                "Sent at": outbox.sent_at ? <Moment at={outbox.sent_at} /> : "not sent",
                "Message-ID": code(`${outbox.id}@…`),
                "Event type": code(outbox.event_type),
                Payload: code(JSON.stringify(outbox.payload)),
              }}
            />
          </div>
        </div>
      </section>
    ))}
  </div>
);
