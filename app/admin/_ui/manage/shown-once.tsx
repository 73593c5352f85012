import { Copy } from "../kit/bits.tsx";

export type Secret = { about: string; text: string };

export const ShownOnce = ({ secret }: { secret?: Secret }) =>
  secret && (
    <div className="alert success" role="status">
      <div>
        <p>{secret.about} It is not shown again.</p>
        <code>{secret.text}</code>
      </div>
      <Copy text={secret.text} label="Copy" />
    </div>
  );
