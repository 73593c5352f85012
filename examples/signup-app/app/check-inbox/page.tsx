"use client";

import Link from "next/link";
import { useRouter } from "next/navigation";
import { Form } from "@/components/form";
import { Inbox } from "@/components/inbox";
import { authClient } from "@/lib/auth-client";

export default function CheckInbox() {
  const router = useRouter();

  async function startAgain() {
    const { error } = await authClient.postproof.withdrawSignUp();
    if (error) return error;
    router.replace("/sign-up");
  }

  return (
    <section>
      <h1>Check your inbox</h1>
      <Inbox
        onProgress={({ verified }) => verified && location.replace("/confirmed")}
        sendAgain={(email) => authClient.sendVerificationEmail({ email, callbackURL: "/confirmed" })}
      >
        <Form button="Wrong address?" look="link" submit={startAgain} />
      </Inbox>
      <p>
        No email comes if the address has an account already. <Link href="/sign-in">Sign in</Link>
      </p>
    </section>
  );
}
