import type { ComponentProps } from "react";
import { useMe } from "../shell.tsx";
import { Choice, optionsOf } from "./forms.tsx";

/** The filter by app, for those who have more than one. */
export function AppChoice(select: ComponentProps<"select">) {
  const { apps } = useMe();
  return (
    apps.length > 1 && <Choice label="App" options={{ "": "All apps", ...optionsOf(apps) }} {...select} />
  );
}
