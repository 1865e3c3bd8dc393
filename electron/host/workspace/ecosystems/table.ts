// What Coppice knows of each package manager, build tool and hook manager. To add one, add a row.
import { globSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import type { Cache, DependencyFolder, Ecosystem, SettingsFile } from './ecosystem.ts'
import {
  goModules,
  goSetting,
  inCaches,
  inConfig,
  inFolder,
  inHome,
  inXdgCache,
  inXdgConfig,
  mavenRepository,
  npmCache,
  npmPackages,
  packageEntries,
  pnpmHome,
  pnpmPackages,
  pnpmStore,
  poetryEnvironment,
  uvPackages,
  yarnCache,
} from './locations.ts'

const NODE_MODULES: DependencyFolder = {
  names: ['node_modules'],
  state: ['*', '@*/*', '.{package-lock.json,modules.yaml,yarn-*,pnpm-workspace-state*}', '.pnpm/lock.yaml'],
  relocated: ['*', '@*/*', '.bin/*', '.modules.yaml', '.pnpm-workspace-state*'],
  dropped: ['.vite', '.vite-temp'],
}

const SITE = 'lib/*/site-packages'

const VIRTUAL_ENVIRONMENT: DependencyFolder = {
  names: ['.venv', 'venv', 'env'],
  provenBy: 'pyvenv.cfg',
  state: ['pyvenv.cfg', `${SITE}/*.{dist-info,pth}`],
  relocated: [
    ...['pyvenv.cfg', 'bin/*', `${SITE}/*.{pth,egg-link}`, `${SITE}/_*.py`],
    `${SITE}/*.dist-info/direct_url.json`,
  ],
}

const NPM = ['registry.npmjs.org']
const PYPI = ['pypi.org', 'files.pythonhosted.org']
const CENTRAL = ['repo.maven.apache.org', 'repo1.maven.org']

const downloaded = (variable: string, usual: () => string): Cache => ({ variable, usual, linked: ['*'] })

const versionFile = (name: string): SettingsFile => ({
  format: 'plain',
  paths: () => [inHome(name)],
  inProject: name,
  inParents: true,
})

const inGradleHome = (...path: string[]) => inFolder('GRADLE_USER_HOME', '.gradle', ...path)

/** Where two rows could install the same folder, the first one does. */
export const ecosystems: Ecosystem[] = [
  {
    name: 'pnpm',
    markers: ['pnpm-lock.yaml'],
    install: 'pnpm install --frozen-lockfile --prefer-offline --config.confirmModulesPurge=false',
    folder: NODE_MODULES,
    caches: [
      ...['npm_config_store_dir', 'pnpm_config_store_dir'].map(
        (variable): Cache => ({
          variable,
          usual: pnpmStore,
          linked: pnpmPackages,
          isRecorded: true,
          onlyWhenUsed: true,
        }),
      ),
      { variable: 'npm_config_cache_dir', usual: () => inCaches('pnpm'), onlyWhenUsed: true },
      { variable: 'PNPM_HOME', usual: pnpmHome, parts: ['.tools'], linked: ['.tools/*/*'] },
    ],
    settings: [
      { format: 'ini', paths: () => [inXdgConfig('pnpm/rc'), inHome('Library/Preferences/pnpm/rc')] },
      { format: 'yaml', paths: () => [inXdgConfig('pnpm/config.yaml')] },
    ],
    variables: /^pnpm_config_/i,
    registries: NPM,
  },
  {
    name: 'Yarn',
    markers: ['yarn.lock'],
    beside: '.yarnrc.yml',
    install: 'yarn install --immutable',
    ignoresItself: true,
    folder: NODE_MODULES,
    caches: [{ variable: 'YARN_GLOBAL_FOLDER', usual: () => inHome('.yarn/berry'), linked: ['cache/*'] }],
    settings: [
      { format: 'yaml', paths: () => [inHome('.yarnrc.yml')], inProject: '.yarnrc.yml', inParents: true },
    ],
    variables: /^YARN_/,
    registries: [...NPM, 'registry.yarnpkg.com', 'repo.yarnpkg.com'],
  },
  {
    name: 'Yarn Classic',
    markers: ['yarn.lock'],
    notBeside: '.yarnrc.yml',
    install: 'yarn install --frozen-lockfile --prefer-offline',
    folder: NODE_MODULES,
    caches: [{ variable: 'YARN_CACHE_FOLDER', usual: yarnCache, linked: ['v*/*'], onlyWhenUsed: true }],
    settings: [{ format: 'ini', paths: () => [inHome('.yarnrc')], inProject: '.yarnrc', inParents: true }],
    registries: [...NPM, 'registry.yarnpkg.com'],
  },
  {
    name: 'Bun',
    markers: ['bun.lock', 'bun.lockb'],
    install: 'bun install --frozen-lockfile',
    folder: NODE_MODULES,
    caches: [
      {
        variable: 'BUN_INSTALL_CACHE_DIR',
        usual: () => inFolder('BUN_INSTALL', '.bun', 'install/cache'),
        linked: ['[!@]*@*', '@*/*@*', '*.npm'],
      },
    ],
    settings: [
      {
        format: 'toml',
        paths: () => [inHome('.bunfig.toml'), inXdgConfig('.bunfig.toml')],
        inProject: 'bunfig.toml',
      },
    ],
    variables: /^BUN_CONFIG_/,
    registries: NPM,
  },
  {
    name: 'npm',
    markers: ['package-lock.json', 'npm-shrinkwrap.json'],
    // `npm ci` would first throw away what the checkout has.
    install: 'npm install --no-save --prefer-offline --no-audit --no-fund',
    folder: NODE_MODULES,
  },
  {
    name: 'Node.js',
    markers: ['package.json'],
    folder: NODE_MODULES,
    built: packageEntries,
    caches: [
      { variable: 'npm_config_cache', usual: npmCache, parts: ['_cacache', '_npx'], linked: npmPackages },
      { variable: 'COREPACK_HOME', usual: () => inXdgCache('node/corepack'), linked: ['v*/*/*'] },
      downloaded('PLAYWRIGHT_BROWSERS_PATH', () => inCaches('ms-playwright')),
      downloaded('CYPRESS_CACHE_FOLDER', () => inCaches('Cypress')),
      downloaded('PUPPETEER_CACHE_DIR', () => inHome('.cache/puppeteer')),
    ],
    settings: [
      {
        format: 'ini',
        paths: () => [inHome('.npmrc')],
        variable: 'NPM_CONFIG_USERCONFIG',
        inProject: '.npmrc',
      },
    ],
    variables: /^(npm_config_|COREPACK_)/i,
    registries: NPM,
  },
  {
    name: 'uv',
    markers: ['uv.lock'],
    // Inexact, so that the extras which the checkout has are kept.
    install: 'uv sync --frozen --inexact',
    ignoresItself: true,
    folder: VIRTUAL_ENVIRONMENT,
  },
  {
    name: 'Poetry',
    markers: ['poetry.lock'],
    install: 'poetry install --no-interaction',
    ignoresItself: true,
    folder: { ...VIRTUAL_ENVIRONMENT, elsewhere: poetryEnvironment },
    caches: [
      {
        variable: 'POETRY_CACHE_DIR',
        usual: () => inCaches('pypoetry'),
        parts: ['artifacts', 'cache'],
        linked: ['artifacts/*/*/*/*/*.{whl,gz,zip}'],
      },
    ],
    settings: [{ format: 'toml', paths: () => [inConfig('pypoetry/config.toml')], inProject: 'poetry.toml' }],
    variables: /^POETRY_(REPOSITORIES|INSTALLER|SOLVER|REQUESTS)_/,
    env: { POETRY_VIRTUALENVS_IN_PROJECT: 'true' },
  },
  {
    name: 'pip',
    markers: ['requirements.txt'],
    // The user's own Python may have them all.
    install:
      'python3 -m pip install -q --dry-run --no-index -r requirements.txt 2> /dev/null || { v=$(ls -d {.venv,venv,env}/bin/python 2> /dev/null | head -1); [ "$v" ] || { v=.venv/bin/python; python3 -m venv .venv && echo "*" > .venv/.gitignore; } && $v -m pip install -r requirements.txt; }',
    ignoresItself: true,
    unlessActive: ['VIRTUAL_ENV', 'CONDA_PREFIX'],
    folder: VIRTUAL_ENVIRONMENT,
  },
  {
    name: 'Python',
    markers: ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'],
    folder: VIRTUAL_ENVIRONMENT,
    generated: ['**/*.egg-info', '**/{_version,version}.py'],
    built: () => ['**/*.so'],
    caches: [
      {
        variable: 'PIP_CACHE_DIR',
        usual: () => inCaches('pip'),
        linked: ['http*/*/*/*/*/*/*', 'wheels/**/*.whl'],
      },
      {
        variable: 'UV_CACHE_DIR',
        usual: () => inXdgCache('uv'),
        linked: uvPackages,
      },
      downloaded('PLAYWRIGHT_BROWSERS_PATH', () => inCaches('ms-playwright')),
    ],
    settings: [
      {
        format: 'ini',
        paths: () => [inConfig('pip/pip.conf'), inHome('.pip/pip.conf'), '/etc/pip.conf'],
        variable: 'PIP_CONFIG_FILE',
      },
      { format: 'toml', paths: () => [inXdgConfig('uv/uv.toml'), '/etc/uv/uv.toml'], inProject: 'uv.toml' },
    ],
    variables: /^(PIP_|UV_(?!PROJECT))/,
    // Its cache and the environment are different mounts, and it would warn of that each time.
    env: { UV_LINK_MODE: 'copy' },
    registries: PYPI,
  },
  {
    name: 'Cargo',
    markers: ['Cargo.lock', 'Cargo.toml'],
    install: '[ ! -e Cargo.lock ] || cargo fetch --locked',
    folder: {
      names: ['target'],
      provenBy: 'CACHEDIR.TAG',
      state: ['{*,*/*}/.fingerprint/*/*', '*/build/*/{output,root-output,out/*.rs}'],
      timed: '.rs',
    },
    caches: [
      {
        variable: 'CARGO_HOME',
        usual: () => inHome('.cargo'),
        parts: ['registry', 'git'],
        linked: ['bin', 'registry/{cache,src}/*/*', 'git/checkouts/*/*'],
        copied: ['registry/index/*/{config.json,.cache}', 'git/db'],
      },
    ],
    settings: [
      {
        format: 'toml',
        paths: () => ['config.toml', 'config'].map((name) => inFolder('CARGO_HOME', '.cargo', name)),
        inProject: '.cargo/config.toml',
        inParents: true,
      },
      { format: 'toml', paths: () => [inFolder('CARGO_HOME', '.cargo', 'credentials.toml')] },
    ],
    variables: /^(CARGO_(REGISTRIES|REGISTRY|NET|PROFILE|INCREMENTAL|BUILD_JOBS)|RUSTFLAGS$|RUST_BACKTRACE$)/,
    registries: ['index.crates.io', 'static.crates.io'],
  },
  {
    name: 'Go',
    markers: ['go.sum', 'go.mod'],
    install: 'go mod download',
    caches: [
      {
        variable: 'GOMODCACHE',
        usual: () =>
          goSetting('GOMODCACHE') ??
          join(goSetting('GOPATH')?.split(delimiter)[0] ?? inHome('go'), 'pkg/mod'),
        linked: goModules,
      },
      {
        variable: 'GOCACHE',
        usual: () => goSetting('GOCACHE') ?? inCaches('go-build'),
        linked: ['??/*'],
        touchedOnUse: true,
      },
    ],
    settings: [{ format: 'ini', paths: () => [inConfig('go/env')], variable: 'GOENV' }],
    variables: /^(GO(PROXY|PRIVATE|NOPROXY|NOSUMDB|SUMDB|INSECURE|FLAGS|TOOLCHAIN|EXPERIMENT|VCS)|CGO_\w+)$/,
    registries: ['proxy.golang.org', 'sum.golang.org'],
  },
  {
    name: 'Maven',
    markers: ['pom.xml'],
    caches: [
      {
        variable: 'MAVEN_REPOSITORY',
        usual: mavenRepository,
        linked: ['**/!(*-SNAPSHOT).{jar,pom}'],
        copied: ['**/*-SNAPSHOT'],
      },
      {
        variable: 'MAVEN_USER_HOME',
        usual: () => inHome('.m2'),
        parts: ['wrapper'],
        linked: ['wrapper/dists/*/*'],
      },
    ],
    settings: [
      { format: 'xml', paths: () => [inHome('.m2/settings.xml')], variable: 'MAVEN_SETTINGS' },
      { format: 'xml', paths: () => [inHome('.m2/toolchains.xml')] },
    ],
    registries: CENTRAL,
  },
  {
    name: 'Gradle',
    markers: ['settings.gradle', 'settings.gradle.kts', 'build.gradle', 'build.gradle.kts'],
    caches: [
      {
        variable: 'GRADLE_USER_HOME',
        usual: () => inHome('.gradle'),
        parts: ['caches', 'wrapper', 'jdks'],
        linked: ['caches/modules-2/files-*/*/*/*/*', 'wrapper/dists/*/*/!(*.lck)', 'jdks/!(*.lock)'],
        copied: ['caches/modules-2/metadata-*'],
      },
    ],
    settings: [
      { format: 'properties', paths: () => [inGradleHome('gradle.properties')] },
      { format: 'script', paths: () => globSync(inGradleHome('{init,init.d/*}.gradle{,.kts}')) },
    ],
    registries: [...CENTRAL, 'plugins.gradle.org', 'plugins-artifacts.gradle.org', 'services.gradle.org'],
  },
  {
    name: 'Vendored packages',
    markers: ['composer.json', 'Gemfile', 'Podfile', 'bower.json'],
    folder: { names: ['vendor', 'Pods', 'bower_components'], state: ['*', '*/*'] },
  },
  {
    name: 'pre-commit',
    markers: ['.pre-commit-config.yaml'],
    caches: [
      {
        variable: 'PRE_COMMIT_HOME',
        usual: () => inXdgCache('pre-commit'),
        linked: ['repo*'],
        copied: ['db.db'],
      },
    ],
  },
  {
    name: 'Husky',
    markers: [],
    settings: [{ format: 'script', paths: () => [inXdgConfig('husky/init.sh'), inHome('.huskyrc')] }],
    variables: /^HUSKY$/,
  },
  {
    name: 'Lefthook',
    markers: [],
    settings: [{ format: 'yaml', paths: () => [], inProject: 'lefthook-local.yml' }],
    variables: /^LEFTHOOK(_EXCLUDE)?$/,
  },
  {
    name: 'Version managers',
    markers: [],
    settings: [
      ...['.tool-versions', '.python-version', '.ruby-version', '.node-version', '.nvmrc'].map(versionFile),
      {
        format: 'toml',
        paths: () => [inXdgConfig('mise/config.toml')],
        inProject: 'mise.local.toml',
        secretTables: ['env', 'vars'],
      },
    ],
  },
]
