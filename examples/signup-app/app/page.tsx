import { redirect } from "next/navigation";
import { currentUser } from "@/lib/auth";

export default async function Home() {
  redirect((await currentUser()) ? "/settings" : "/sign-up");
}
