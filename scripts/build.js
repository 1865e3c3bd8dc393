// Builds dist/. Name parts to build only those: node, shell, renderer.
import { build } from 'vite'
import { parts } from './bundles.js'

const asked = process.argv.slice(2)
for (const name of asked.length > 0 ? asked : Object.keys(parts)) {
  for (const config of parts[name]) await build(config)
}
