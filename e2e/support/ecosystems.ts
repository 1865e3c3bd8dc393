// A small project for each ecosystem. Each prints a greeting from the registry's package, and a word from its own library.
import { ageCaches, asUser, BERRY } from './lived-in.ts'

const json = JSON.stringify

function workspace(manager, more = {}, range = 'workspace:*') {
  return {
    files: () => ({
      '.gitignore': 'node_modules\n.yarn\n.pnp.*\n',
      'package.json': json({ private: true, workspaces: ['packages/*'] }),
      'packages/app/package.json': json({
        name: 'app',
        version: '1.0.0',
        dependencies: { greet: '1.0.0', words: range },
      }),
      'packages/app/main.js': "console.log(require('greet'), require('words'))\n",
      'packages/words/package.json': json({ name: 'words', version: '1.0.0' }),
      'packages/words/index.js': "module.exports = 'original'\n",
      ...more,
    }),
    install: `${manager} install`,
    folders: '$(find . -name node_modules -prune)',
    source: 'packages/words/index.js',
    run: 'node packages/app/main.js',
    dependency: `$(cd packages/app && node -p "require.resolve('greet')")`,
  }
}

/** Builds an editable wheel, so that no build backend has to be downloaded. */
const BACKEND = `import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    name, info = "app-1-py3-none-any.whl", "app-1.dist-info/"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("app.pth", os.path.abspath("src") + "\\n")
        wheel.writestr(info + "METADATA", "Metadata-Version: 2.1\\nName: app\\nVersion: 1\\nRequires-Dist: greet==1.0.0\\n")
        wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(info + "entry_points.txt", "[console_scripts]\\napp = app:main\\n")
        wheel.writestr(info + "RECORD", "")
    return name
`

const IN_TREE = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'

function python(install, run, more) {
  return {
    files: (registry) => ({
      '.gitignore': '.venv\n',
      'backend.py': BACKEND,
      'src/app/__init__.py': 'import greet\n\ndef main():\n    print(greet.text, "original")\n',
      'pyproject.toml': `[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["greet==1.0.0"]\n[project.scripts]\napp = "app:main"\n${more(registry)}`,
    }),
    install,
    folders: '$(find . ~/.cache -maxdepth 2 -name .venv -o -name virtualenvs)',
    source: 'src/app/__init__.py',
    run,
    dependency: '.venv/lib/*/site-packages/greet/__init__.py',
  }
}

export const projects = {
  npm: workspace('npm', {}, '*'),
  pnpm: workspace('pnpm', { 'pnpm-workspace.yaml': "packages: ['packages/*']\n" }),
  yarn: workspace('yarn', {}, '*'),
  'yarn 4': {
    ...workspace('berry', { '.yarnrc.yml': `nodeLinker: node-modules\nyarnPath: ${BERRY}\n` }),
    run: 'berry node packages/app/main.js',
  },
  bun: { ...workspace('bun'), run: 'bun packages/app/main.js' },
  uv: python('uv sync', 'uv run app', () => IN_TREE),
  pip: python('python -m venv .venv && .venv/bin/pip install -e .', '.venv/bin/app', () => IN_TREE),
  // Its environment lies in the user's cache.
  poetry: python(
    'poetry install',
    'poetry run app',
    ({ url }) => `[[tool.poetry.source]]\nname = "company"\nurl = "${url}/pypi/simple/"\n`,
  ),
  cargo: {
    files: () => ({
      '.gitignore': 'target\n',
      'Cargo.toml':
        '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\ngreet = "1"\n',
      'src/main.rs': 'fn main() { println!("{} original", greet::TEXT); }\n',
    }),
    install: 'cargo build',
    source: 'src/main.rs',
    run: 'cargo run 2> $TMPDIR/log; grep "Compiling greet\\|error" $TMPDIR/log || true',
    dependency: '~/.cargo/registry/src/*/greet-1.0.0/src/lib.rs',
  },
  go: {
    files: () => ({
      'go.mod': 'module example.test/app\n\ngo 1.22\n\nrequire example.test/greet v1.0.0\n',
      'main.go':
        'package main\n\nimport "example.test/greet"\n\nfunc main() { println(greet.Text, "original") }\n',
    }),
    install: 'go mod tidy',
    source: 'main.go',
    run: 'go run -x . 2>&1 | grep "^hello\\|^go:\\|compile.* -p runtime "',
    dependency: '~/go/pkg/mod/example.test/greet@v1.0.0/greet.go',
  },
  maven: {
    files: () => ({
      'pom.xml':
        '<project><modelVersion>4.0.0</modelVersion><parent><groupId>test.example</groupId><artifactId>parent</artifactId><version>1</version></parent><artifactId>app</artifactId><name>${greeting} original</name></project>',
    }),
    install: 'mvn -B validate',
    source: 'pom.xml',
    run: 'mvn -B validate 2>&1 | grep -o "hello 1.0.0 [a-z]*\\|ERROR.*"',
    dependency: '~/.m2/repository/test/example/parent/1/parent-1.pom',
  },
  gradle: {
    files: () => ({
      '.gitignore': '.gradle\nbuild\n',
      'build.gradle': `repositories { maven { url = companyRepository; allowInsecureProtocol = true } }
configurations { greet }
dependencies { greet 'test.example:greet:1' }
tasks.register('greet') { doLast { println(zipTree(configurations.greet.singleFile).singleFile.text + ' original') } }
`,
    }),
    install: 'true',
    source: 'build.gradle',
    run: 'gradle -q --console=plain greet 2>&1 | grep -v "^Picked up"',
    dependency: '~/.gradle/caches/modules-2/files-*/test.example/greet/1/*/greet-1.jar',
  },
}

/** A checkout that is installed and built, with its lockfile committed. */
export async function installedProject(world, registry, name, more = {}) {
  const { files, install, run } = projects[name]
  const repository = world.repository({ ...files(registry), ...more })
  await asUser(world, repository, `export TMPDIR=${world.folder}; ${install}; ${run}`)
  await asUser(world, repository, 'git add -A; git commit -qm Lock --allow-empty')
  await ageCaches(world)
  return repository
}
