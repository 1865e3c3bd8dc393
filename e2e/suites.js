// Which end-to-end tests `npm test` runs. `npm run test:full` adds the rest.

export const quick = {
  host: ['cli/*', 'local-agent/*'].map((name) => `e2e/${name}.test.ts`),
  window: ['main-job'].map((name) => `e2e/window/${name}.spec.ts`),
}

/** They start bash or git hundreds of times, so `npm run test:unit` leaves them to `npm test`. */
export const slowUnits = [
  'electron/host/runtime/policy/shell/parse.test.ts',
  'electron/host/workspace/checkpoints/objects.test.ts',
]
