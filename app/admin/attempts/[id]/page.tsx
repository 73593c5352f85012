import { StaffPage } from "../../_ui/staff-page.tsx";
import { AttemptPage } from "../../_ui/story/attempt-page.tsx";

export const metadata = { title: "Attempt" };

export default function Page() {
  return (
    <StaffPage needs="viewer">
      <AttemptPage />
    </StaffPage>
  );
}
