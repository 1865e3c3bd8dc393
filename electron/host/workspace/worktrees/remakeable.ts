import { isDependencyFolder } from './lacking.ts'

const OUTPUT =
  /(^|\/)(dist|build|out|target|coverage|htmlcov|test-results|playwright-report|__pycache__|_build|obj|\.(\w+[-_])?cache|\.(next|nuxt|svelte-kit|turbo|gradle|tox|nox|nyc_output|hypothesis|yarn)|[^/]+\.egg-info|\.husky\/_)\/|\.(log|pyc|o|so|class|tsbuildinfo|swp)$|(^|\/)\.(DS_Store|coverage|eslintcache|pnp\.[\w.]+)$/

/** Whether an ignored path is, by its name, one that an install or a build makes again. A folder ends in a slash. */
export const isRemakeable = (path: string) =>
  OUTPUT.test(path) || (path.endsWith('/') && isDependencyFolder(path))
