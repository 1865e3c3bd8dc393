// Reading and damaging a world's database. Stop the host before damaging it.
import { globSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

export const databaseOf = (world) => join(world.data, 'coppice.db')

export const backupsOf = (world) => globSync(join(world.data, 'backups/*.db')).sort()

/** Makes every backup a day older. */
export function ageBackups(world) {
  for (const file of backupsOf(world)) {
    const earlier = (day) => new Date(Date.parse(day) - 86_400_000).toISOString().slice(0, 10)
    renameSync(file, file.replace(/\d{4}-\d\d-\d\d(?=T[^/]*$)/, earlier))
  }
}

/** Overwrites the pages that hold `text`, as a failing disk would. */
export function damagePagesWith(world, text) {
  const bytes = readFileSync(databaseOf(world))
  const size = bytes.readUInt16BE(16)
  for (let at = bytes.indexOf(text); at !== -1; at = bytes.indexOf(text))
    bytes.fill(0xff, at - (at % size), at - (at % size) + size)
  writeFileSync(databaseOf(world), bytes)
}

/** The files of the data folder that hold `text`. */
export const filesHolding = (world, text) =>
  globSync('**/*', { cwd: world.data }).filter((name) => {
    const file = join(world.data, name)
    return statSync(file, { throwIfNoEntry: false })?.isFile() && readFileSync(file).includes(text)
  })
