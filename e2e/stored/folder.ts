// A user's whole home folder as an archive: the data folder, and the repository that its sessions belong to.
import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { storedDrafts } from '../support/drafts.ts'

/** What a user can see of their data. */
export async function survey(world) {
  const { client } = await world.api()
  const sessions = []
  for (const { id, title, status, branch, worktree, pinned } of await world.json('list')) {
    const [changes, checkpoints] = [await world.json('changes', id), await world.json('checkpoints', id)]
    sessions.push({
      id,
      title,
      status,
      branch,
      worktree,
      pinned,
      changes,
      checkpoints,
      events: await world.events(id),
    })
  }
  const automations = await world.json('automations')
  // Under the names of their rows, which is how the first release listed them.
  const drafts = Object.entries(await storedDrafts(world)).map(([key, value]) => [`draft.${key}`, value])
  return {
    sessions,
    grants: await world.json('grants'),
    automations: automations.map(({ id, name, task, schedule, paused }) => ({
      id,
      name,
      task,
      schedule,
      paused,
    })),
    memory: await client.memory.read({ path: '/memories/style.md' }),
    preferences: { ...(await client.preferences.all()), ...Object.fromEntries(drafts) },
  }
}

/** Extracts it into the world, and corrects the paths in it, which are absolute. Returns its survey. */
export function unpack(world, archive) {
  execFileSync('tar', ['-xzf', archive, '--no-same-owner', '-C', world.folder])
  const { folder } = JSON.parse(readFileSync(join(world.folder, 'survey.json'), 'utf8'))
  const database = new DatabaseSync(join(world.data, 'coppice.db'))
  const columns = database.prepare(
    "SELECT t.name AS owner, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.type = 'TEXT'",
  )
  for (const { owner, name } of columns.all())
    database
      .prepare(
        `UPDATE "${owner}" SET "${name}" = replace("${name}", :old, :new) WHERE instr("${name}", :old)`,
      )
      .run({ old: folder, new: world.folder })
  database.close()
  const files = execFileSync('grep', ['-rlIF', folder, world.folder], { encoding: 'utf8' }).trim().split('\n')
  for (const file of files) writeFileSync(file, readFileSync(file, 'utf8').replaceAll(folder, world.folder))
  return JSON.parse(readFileSync(join(world.folder, 'survey.json'), 'utf8')).survey
}
