/** A process that has already ended is no failure. */
export function kill(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(pid, signal)
  } catch {
    // It has ended.
  }
}

export function killGroup(leader: number | undefined): void {
  if (leader) kill(-leader)
}
