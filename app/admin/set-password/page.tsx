import { SetPassword } from "../_ui/access/set-password.tsx";

export const metadata = { title: "Set your password" };

export default function Page() {
  return <SetPassword />;
}
