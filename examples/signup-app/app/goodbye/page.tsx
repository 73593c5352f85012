import Link from "next/link";

export default function Goodbye() {
  return (
    <section>
      <h1>Your account is deleted</h1>
      <p>
        You can <Link href="/sign-up">sign up again</Link> at any time.
      </p>
    </section>
  );
}
