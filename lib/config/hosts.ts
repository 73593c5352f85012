import type { App } from "./apps.ts";

/** Each app by the host of its PUBLIC_URL, with and without the port. Of those that share one, the first has it. */
export function appsByHost(apps: Iterable<App>): Map<string, App> {
  const byHost = new Map<string, App>();
  for (const app of apps) {
    const { host, hostname } = new URL(app.PUBLIC_URL);
    // A proxy may drop the port, so a name alone stands for it too, unless another app has just that name.
    if (!byHost.has(hostname)) byHost.set(hostname, app);
    const rival = byHost.get(host);
    if (!rival || new URL(rival.PUBLIC_URL).host !== host) byHost.set(host, app);
  }
  return byHost;
}

/** The app of a request that names none. */
export function appAtHost(
  { hosts, defaultApp }: { hosts: ReadonlyMap<string, App>; defaultApp: App },
  header: string | null | undefined,
): App {
  const host = header?.toLowerCase() ?? "";
  return hosts.get(host) ?? hosts.get(host.replace(/\.?(:\d+)?$/, "")) ?? defaultApp;
}
