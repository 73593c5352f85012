import { Copy } from "../components/basics.tsx";

export type Secret = { about: string; text: string };

/** The button that asked for it may be far down a long list. */
const bringIntoView = (element: HTMLElement | null) => element?.focus();

export const ShownOnce = ({ secret }: { secret?: Secret }) =>
  secret && (
    <div key={secret.text} ref={bringIntoView} tabIndex={-1} className="alert success" role="status">
      <div>
        <p>{secret.about} It is not shown again.</p>
        <code>{secret.text}</code>
      </div>
      <Copy text={secret.text} label="Copy" />
    </div>
  );
