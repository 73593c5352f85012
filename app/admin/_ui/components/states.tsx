"use client";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

type NoticeProps = { title: string; heading?: "h1" | "h2"; children: ReactNode };

export const Notice = ({ title, heading: Title = "h2", children }: NoticeProps) => (
  <div className="notice">
    <Title>{title}</Title>
    <p>{children}</p>
  </div>
);

export const Failure = ({ error, children }: { error: Error | null; children?: ReactNode }) =>
  error && (
    <div className="alert fault" role="alert">
      <span>{error.message}</span>
      {children}
    </div>
  );

/** A query's loading and error states. What was read stays on the page while a refresh fails. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}) {
  return (
    <>
      <Failure error={query.error}>
        <button type="button" className="small" onClick={() => query.refetch()}>
          Try again
        </button>
      </Failure>
      {query.data !== undefined && children(query.data)}
      {query.data === undefined && !query.error && (
        <div className="skeleton" role="status" aria-label="Loading">
          <i />
          <i />
          <i />
          <i />
        </div>
      )}
    </>
  );
}
