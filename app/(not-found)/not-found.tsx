import { SignInLayout } from "../admin/_ui/access/sign-in-layout.tsx";

export default function NotFound() {
  return (
    <SignInLayout title="Page not found">
      <p>The console has no page at this address.</p>
      <a href="/admin">Go to the console</a>
    </SignInLayout>
  );
}
