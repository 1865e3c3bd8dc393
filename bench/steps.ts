import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { agents } from '../e2e/support/agents.ts'
import { create, run } from '../e2e/support/scripted-model.ts'
import { SIZES, sized, withWorld } from './support/bench-world.ts'
import { median, report } from './support/figures.ts'
import { gapsOf, THINKING_MS } from './support/model.ts'
import { runPeer } from './support/peers.ts'

const EACH = 30

/** `script` is a shell step that runs a program whose writes Coppice cannot follow. */
export const kinds = {
  edit: (tools, path) => tools.write(path, 'Some text\n'),
  shell: (tools, path) => tools.run(`echo text > ${path}`),
  script: (tools, path) => tools.run(`sh -c 'awk "BEGIN { print 1 }"' > ${path}`),
}

const fileOf = (who, kind, index) => `src/${who}-${kind}-${index}.txt`

async function gapsByKind(who, tools, prefix, take) {
  const steps = Object.entries(kinds).flatMap(([kind, step]) =>
    Array.from({ length: EACH }, (_, index) => step(tools, prefix + fileOf(who, kind, index))),
  )
  const task = await take(steps)
  const gaps = gapsOf(task)
  return Object.fromEntries(
    Object.keys(kinds).map((kind, index) => {
      if (!existsSync(join(task.session?.worktree ?? prefix, fileOf(who, kind, EACH - 1))))
        throw new Error(`${who} did not take its ${kind} steps.`)
      return [kind, median(gaps.slice(index * EACH, (index + 1) * EACH))]
    }),
  )
}

const MODELS = [0, THINKING_MS]

const withModel = (name, thinkMs) => `${name}, ${thinkMs ? `${thinkMs} ms` : 'instant'} model`

async function ownGaps({ finish }) {
  const gaps = {}
  for (const thinkMs of MODELS)
    gaps[thinkMs] = await gapsByKind('coppice', { write: create, run }, '', (steps) =>
      finish(steps, { thinkMs }),
    )
  return gaps
}

export async function steps() {
  const [small, large] = SIZES
  const own = await withWorld(small, async (bench) => {
    const ofPeer = (name, thinkMs) =>
      gapsByKind(`${name}${thinkMs}`, agents[name], `${bench.repository}/`, (steps) =>
        runPeer(bench, name, steps, thinkMs),
      )
    const own = await ownGaps(bench)
    const opencode = await ofPeer('opencode', 0)
    for (const thinkMs of MODELS) {
      const copilot = await ofPeer('copilot', thinkMs)
      for (const [kind, gap] of Object.entries(own[thinkMs])) {
        const name = sized(withModel(`Step, ${kind}`, thinkMs), small)
        if (!thinkMs)
          report(name, gap, { baseline: opencode[kind], of: 'opencode', most: kind === 'edit' ? 0.2 : 0.5 })
        report(name, gap, { baseline: copilot[kind], of: 'Copilot', most: thinkMs ? 1 : undefined })
      }
    }
    return own
  })
  const inLarge = await withWorld(large, ownGaps)
  for (const thinkMs of MODELS)
    for (const [kind, gap] of Object.entries(inLarge[thinkMs]))
      report(sized(withModel(`Step, ${kind}`, thinkMs), large), gap, {
        baseline: own[thinkMs][kind],
        of: 'the smaller repository',
        most: thinkMs ? 2 : undefined,
      })
}

export function longSession() {
  return withWorld(SIZES[0], async ({ world, finish }) => {
    const { id } = await finish(
      Array.from({ length: 1010 }, (_, index) => create(`src/step${index}.txt`, 'Text\n')),
    )
    // A request's own time, from building its body to the end of the reply, is the sending.
    const exchanges = await world.events(id, 'model.exchanged')
    const gaps = exchanges
      .slice(1)
      .map(({ at, exchange }, index) => at - exchange.durationMs - exchanges[index].at)
    const around = (step) => median(gaps.slice(step - 5, step + 6))
    report('Step 1,000', around(1000), { baseline: around(10), of: 'step 10', most: 1.3 })
  })
}
