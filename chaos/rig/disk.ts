import { mkdtemp, rm, rmdir, statfs, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../../cli/local/programs.ts";

/** A small file system, for `startServer`. Undefined where this user may not mount one. */
export async function mountDisk(megabytes: number) {
  const folder = await mkdtemp(join(tmpdir(), "postproof-disk-"));
  try {
    await run("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m`, "tmpfs", folder]);
  } catch {
    await rmdir(folder);
    return undefined;
  }
  const ballast = join(folder, "ballast");
  return {
    folder,
    async fill() {
      const { bavail, bsize } = await statfs(folder);
      await writeFile(ballast, Buffer.alloc(bavail * bsize)).catch((error) => {
        if (error.code !== "ENOSPC") throw error;
      });
    },
    free: () => rm(ballast),
    async stop() {
      await run("umount", [folder]);
      await rmdir(folder);
    },
  };
}
