// How Vite builds each part of dist/.

import { builtinModules } from 'node:module'
import tailwindcss from '@tailwindcss/vite'
import react from '@vitejs/plugin-react'
import { catalogue } from './catalogue.js'
import { root } from './checkout.js'

const common = { root, configFile: false, logLevel: 'warn', publicDir: false }

/** These find native code, data or programs beside their own files. The rest is bundled, which loads faster. */
const EXTERNAL = [
  '@anthropic-ai/sandbox-runtime',
  '@lydell/node-pty',
  '@napi-rs/keyring',
  '@parcel/watcher',
  '@vscode/ripgrep',
  'playwright-core',
  'web-tree-sitter',
]

const shellBundle = (name) => ({
  ...common,
  ssr: { noExternal: true },
  build: {
    ssr: `electron/${name}.ts`,
    outDir: 'dist/shell',
    emptyOutDir: false,
    target: 'node18',
    // A sandboxed preload must be one CommonJS file.
    rolldownOptions: {
      external: ['electron', ...builtinModules],
      output: { format: 'cjs', entryFileNames: `${name}.cjs` },
    },
  },
})

export const parts = {
  node: [
    {
      ...common,
      plugins: [catalogue],
      ssr: { noExternal: true, external: EXTERNAL },
      build: {
        ssr: true,
        ssrEmitAssets: true,
        outDir: 'dist/node',
        target: 'node22',
        rolldownOptions: {
          input: {
            'sign-in': 'electron/host/agents/targets/sign-in-main.ts',
            cli: 'electron/cli/main.ts',
            host: 'electron/host/app/main.ts',
            backups: 'electron/host/base/store/backups-main.ts',
            launcher: 'electron/host/base/git/launcher-main.ts',
            markdown: 'electron/host/agents/tools/web/markdown-main.ts',
            'mcp-bridge': 'electron/host/extensions/mcp/bridge-main.ts',
            sandbox: 'electron/host/runtime/execution/sandbox-main.ts',
            'host-call': 'electron/host/runtime/execution/host-calls/client-main.ts',
            supervisor: 'electron/host/runtime/execution/supervisor-main.ts',
          },
        },
      },
    },
  ],
  shell: [shellBundle('main'), shellBundle('preload')],
  renderer: [
    {
      ...common,
      root: `${root}/renderer`,
      plugins: [react(), tailwindcss()],
      build: {
        outDir: '../dist/renderer',
        emptyOutDir: true,
        target: 'chrome114',
        // The page's policy allows fonts only as files.
        assetsInlineLimit: 0,
        chunkSizeWarningLimit: 4000,
        reportCompressedSize: false,
      },
    },
  ],
}
