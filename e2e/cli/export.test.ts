import { generateKeyPairSync } from 'node:crypto'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { run, say } from '../support/scripted-model.ts'
import { MODEL_KEY } from '../support/world.ts'

const filler = (length) => 'Zq7x'.repeat(40).slice(0, length)
const PASTED = `sk-ant-api03-${filler(93)}AA`
const TOKEN = `ghp_${filler(36)}`
const GOOGLE = `AIza${filler(35)}`

test('an export masks pasted keys and printed tokens, in both formats and after a restart', async ({
  world,
}) => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 })
  const pem = privateKey.export({ type: 'pkcs1', format: 'pem' })
  const { id, branch } = await world.session(
    world.repository({ 'token.txt': `${TOKEN}\n`, 'key.pem': pem }),
    [run('cat token.txt key.pem'), say(`I used ${TOKEN}.`)],
    { task: `Use ${PASTED} for it` },
  )
  expect(branch).toBe('coppice/use-secret-for-it')
  await world.reply(id, [], { text: `Or ${MODEL_KEY}, or ${GOOGLE}, or this:\n${pem}` })
  await world.json('rename', id, `Use ${PASTED.slice(0, 60)}…`)
  await world.stopHost()
  for (const flags of [[], ['--json']]) {
    const { stdout } = await world.cli('export', id, ...flags)
    for (const secret of [filler(8), MODEL_KEY, pem.split('\n')[2]]) expect(stdout).not.toContain(secret)
    for (const kept of ['Use [secret] for it', 'cat token.txt key.pem', 'I used [secret].'])
      expect(stdout).toContain(kept)
  }
})
