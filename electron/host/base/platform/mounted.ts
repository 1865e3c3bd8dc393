// A shared dependency folder is empty on the disk, and has its files only inside the session's sandbox.

/** For each such folder, a process that has it mounted. */
export const mountedIn = new Map<string, number>()

/** The path by which the host reaches what the session's commands see at `path`. */
export function throughMounts<Path extends string | Buffer>(path: Path): Path | string {
  const name = `${path}/`
  for (const [folder, pid] of mountedIn) if (name.startsWith(`${folder}/`)) return `/proc/${pid}/root${path}`
  return path
}
