import { AbusePage } from "../_ui/dashboards/abuse.tsx";
import { StaffPage } from "../_ui/staff-page.tsx";

export const metadata = { title: "Abuse" };

export default function Page() {
  return (
    <StaffPage needs="viewer">
      <AbusePage />
    </StaffPage>
  );
}
