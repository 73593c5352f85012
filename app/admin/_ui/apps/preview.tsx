"use client";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ChangeEvent, useState } from "react";
import type { AppView } from "../../../../lib/admin/apps/apps.ts";
import { MAIL_PURPOSES, METHODS } from "../../../../lib/contract/states.ts";
import { call } from "../api.ts";
import { Card } from "../components/basics.tsx";
import { Choice, optionsOf } from "../components/forms.tsx";
import { Loaded } from "../components/states.tsx";

const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });

/** Given a new `key`, it loads afresh. A change of `src` alone would add a step to the browser's history. */
function Frame({ title, shown }: { title: string; shown: Record<string, string> }) {
  const src = `/admin/api/apps/preview?${new URLSearchParams(shown)}`;
  return <iframe key={src} title={title} src={src} sandbox="" />;
}

function Mail({ shown }: { shown: Record<string, string> }) {
  const query = useQuery({
    queryKey: ["mail", shown],
    queryFn: () => call<{ subject: string; text: string }>("GET", "apps/mail", shown),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query}>
      {({ subject, text }) => (
        <>
          <p>
            <span className="muted">Subject </span>
            <bdi className="strong" lang={shown.language}>
              {subject}
            </bdi>
          </p>
          <Frame title="The mail" shown={shown} />
          <details>
            <summary>As plain text</summary>
            <pre dir="auto" lang={shown.language}>
              {text}
            </pre>
          </details>
        </>
      )}
    </Loaded>
  );
}

export function Preview({ app }: { app: AppView }) {
  const [{ page, ...mail }, setShown] = useState({
    app: app.name,
    language: app.default_language,
    purpose: "signup",
    method: "both",
    page: "Waiting: sent",
  });
  const bind = (name: keyof typeof mail | "page") => ({
    value: { page, ...mail }[name],
    onChange: ({ target }: ChangeEvent<HTMLSelectElement>) =>
      setShown({ page, ...mail, [name]: target.value }),
  });
  const languages = Object.fromEntries(
    app.languages
      .map((tag) => [tag, LANGUAGE_NAMES.of(tag) ?? tag] as const)
      .sort(([, one], [, other]) => one.localeCompare(other)),
  );
  const isNotice = mail.purpose === "notice";
  return (
    <Card title="What the person sees" note="Samples, whose links and buttons do nothing">
      <div className="row">
        <Choice label="Language" options={languages} {...bind("language")} />
        <Choice label="Purpose" options={optionsOf(MAIL_PURPOSES)} {...bind("purpose")} />
        <Choice label="Method" options={optionsOf(METHODS)} disabled={isNotice} {...bind("method")} />
        <Choice label="Page" options={optionsOf(app.pages)} disabled={isNotice} {...bind("page")} />
      </div>
      <div className="grid previews">
        <div>
          <Mail shown={mail} />
        </div>
        <div>
          <p className="muted">{isNotice ? "The notice of a change has no link, and so no page." : "Page"}</p>
          {!isNotice && <Frame title="The page" shown={{ ...mail, page }} />}
        </div>
      </div>
    </Card>
  );
}
