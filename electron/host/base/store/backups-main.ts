// A worker. Reading a whole database can take seconds, which the host must not wait for.
import { DatabaseSync } from 'node:sqlite'
import { parentPort, workerData } from 'node:worker_threads'
import { writeBackup } from './backup-files.ts'
import type { BackupJob } from './backups.ts'
import { type Damage, findDamage } from './damage.ts'
import { eraseFromCopies } from './erase.ts'
import { dataLayout } from './layout.ts'

const { home, job }: { home: string; job: BackupJob } = workerData
const layout = dataLayout(home)

async function work(): Promise<Damage | undefined> {
  if (job.name === 'erase') return void (await eraseFromCopies(layout.backups, job.ids))
  const damage = findDamage(layout.database)
  // A damaged database must not take a sound backup's place.
  if (damage || job.name === 'check') return damage
  using database = new DatabaseSync(layout.database, { readOnly: true })
  return void writeBackup(database, layout.backups, 'daily')
}

parentPort?.postMessage(await work())
