import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { auth, currentUser } from "@/lib/auth";
import { ChangeAddress } from "./change-address";
import { DeleteAccount, DownloadData, SignOut } from "./forms";

export default async function Settings() {
  const user = await currentUser();
  if (!user) redirect("/sign-in");
  const { email, newEmail } = await auth.api.checkVerification({ headers: await headers() });

  return (
    <>
      <section>
        <h1>Welcome, {user.name}</h1>
        <p>
          <strong>{email}</strong> is verified.
        </p>
        <SignOut />
      </section>
      <section>
        <h2>Email address</h2>
        <ChangeAddress email={email} newEmail={newEmail} />
      </section>
      <section>
        <h2>Your data</h2>
        <p>We ask you to confirm each of these by email. A deleted account cannot be brought back.</p>
        <DownloadData />
        <DeleteAccount />
      </section>
    </>
  );
}
