"use client";

import Link from "next/link";
import { useRouter } from "next/navigation";
import { Field, Form } from "@/components/form";
import { authClient } from "@/lib/auth-client";
import { typed } from "@/lib/typed";

export default function SignUp() {
  const router = useRouter();

  async function signUp({ name, email, password }: Record<string, string>) {
    const { error } = await authClient.signUp.email({ name, email, password, callbackURL: "/confirmed" });
    if (error) return error;
    Object.assign(typed, { name, email });
    router.push("/check-inbox");
  }

  return (
    <section>
      <h1>Join Acme</h1>
      <Form button="Sign up" submit={signUp}>
        <Field label="Name" name="name" autoComplete="name" defaultValue={typed.name} />
        <Field label="Email" name="email" type="email" autoComplete="email" defaultValue={typed.email} />
        <Field label="Password" name="password" type="password" autoComplete="new-password" />
      </Form>
      <p>
        Have an account? <Link href="/sign-in">Sign in</Link>
      </p>
    </section>
  );
}
