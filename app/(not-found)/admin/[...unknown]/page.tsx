import { notFound } from "next/navigation";

/** Without it the hosted pages would answer, and the console's policy would block their styles. */
export default function Page() {
  notFound();
}
