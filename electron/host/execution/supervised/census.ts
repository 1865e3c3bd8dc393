// Runs in the supervisor.
import { readdirSync, readFileSync } from 'node:fs'

/** Linux only. Zombies are left out: they write nothing. */
export function liveProcesses(): { pid: number; group: number }[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'latin1')
        const [state, , group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
        return state === 'Z' ? [] : { pid: Number(pid), group: Number(group) }
      } catch {
        return []
      }
    })
}
