import { StaffPage } from "../_ui/staff-page.tsx";
import { AbusePage } from "../_ui/watch/abuse.tsx";

export const metadata = { title: "Abuse" };

export default function Page() {
  return (
    <StaffPage needs="viewer">
      <AbusePage />
    </StaffPage>
  );
}
