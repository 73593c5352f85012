import { KeyList } from "../_ui/manage/keys.tsx";
import { StaffPage } from "../_ui/staff-page.tsx";

export const metadata = { title: "API keys" };

export default function Page() {
  return (
    <StaffPage needs="admin">
      <KeyList />
    </StaffPage>
  );
}
