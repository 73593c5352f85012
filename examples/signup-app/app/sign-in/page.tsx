"use client";

import Link from "next/link";
import { useRouter } from "next/navigation";
import { Field, Form } from "@/components/form";
import { authClient } from "@/lib/auth-client";

export default function SignIn() {
  const router = useRouter();

  async function signIn({ email, password }: Record<string, string>) {
    // Better Auth goes to this URL after a sign-in, and so does the link of a new mail.
    const { error } = await authClient.signIn.email({ email, password, callbackURL: "/confirmed" });
    if (error?.code !== "EMAIL_NOT_VERIFIED") return error;
    router.push("/check-inbox");
  }

  return (
    <section>
      <h1>Sign in</h1>
      <Form button="Sign in" submit={signIn}>
        <Field label="Email" name="email" type="email" autoComplete="email" />
        <Field label="Password" name="password" type="password" autoComplete="current-password" />
      </Form>
      <p>
        New here? <Link href="/sign-up">Sign up</Link>
      </p>
    </section>
  );
}
