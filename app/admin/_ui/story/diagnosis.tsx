import type { ReactNode } from "react";
import type { Diagnosis } from "../../../../lib/contract/diagnosis.ts";
import { Copy } from "../components/basics.tsx";

/** Our own wording marks commands and settings with backticks. */
const withCode = (text: string) =>
  text
    .split(/(`[^`]+`)/)
    .map((part) => (part.startsWith("`") ? <code key={part}>{part.slice(1, -1)}</code> : part));

type Props = { diagnosis: Diagnosis; about: string; children?: ReactNode };

export const DiagnosisCard = ({ diagnosis, about, children }: Props) => (
  <section className={`card diagnosis ${diagnosis.severity}`} aria-label={`Diagnosis: ${about}`}>
    <div>
      <small>{about}</small>
      <h2 aria-live="polite">{diagnosis.title}</h2>
      <p>{diagnosis.explanation}</p>
      <p>
        <strong>Next step.</strong> {withCode(diagnosis.next_step)}
      </p>
      {children}
    </div>
    <div className="reply">
      <div className="row spread">
        <h3>Reply to send</h3>
        <Copy text={diagnosis.reply} label="Copy reply" />
      </div>
      <blockquote>{diagnosis.reply}</blockquote>
    </div>
  </section>
);
