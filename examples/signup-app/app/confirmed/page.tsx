import Link from "next/link";
import { redirect } from "next/navigation";
import { currentUser } from "@/lib/auth";
import { sentenceFor } from "@/lib/errors";

type Props = { searchParams: Promise<{ error?: string; for?: string }> };

/** Where every link ends, often on a device with no session. The query picks the words, and nothing else. */
export default async function Confirmed({ searchParams }: Props) {
  const [query, user] = await Promise.all([searchParams, currentUser()]);
  // The proof stands, and its webhook will bring it.
  const error = query.error === "VERIFICATION_UNAVAILABLE" ? undefined : query.error;
  if (user && !query.error && !query.for) redirect("/settings");

  return (
    <section>
      <h1>{error ? "Nothing has changed" : query.for ? "Thank you" : "Your address is confirmed"}</h1>
      {error && <p>{sentenceFor({ code: error })}</p>}
      {!error && <p>You can go back to the page where you began{query.for ? "." : ", or go on here."}</p>}
      <Link className="primary" href={user ? "/settings" : "/sign-in"}>
        {user ? "Go to your account" : "Sign in"}
      </Link>
    </section>
  );
}
