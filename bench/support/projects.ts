// Small projects on well-known packages from the public registries, with enough tests to take a second or two.
const json = JSON.stringify

const each = (count, file) => Object.fromEntries(Array.from({ length: count }, (_, index) => file(index)))

export const projects = {
  pnpm: {
    files: {
      '.gitignore': 'node_modules\n',
      'pnpm-workspace.yaml': "packages: ['packages/*']\n",
      'package.json': json({
        private: true,
        devDependencies: { vitest: '3.2.4', typescript: '5.9.2', eslint: '9.33.0' },
      }),
      ...each(4, (index) => [
        `packages/p${index}/package.json`,
        json({ name: `p${index}`, dependencies: { zod: '3.25.76', 'date-fns': '4.1.0' } }),
      ]),
      ...each(4, (index) => [
        `packages/p${index}/a.test.ts`,
        "import { expect, test } from 'vitest'\nimport { z } from 'zod'\ntest('parses', () => expect(z.number().parse(1)).toBe(1))\n",
      ]),
    },
    install: 'pnpm install',
    test: 'pnpm exec vitest run',
    folders: ['node_modules'],
  },
  uv: {
    files: {
      '.gitignore': '.venv\n__pycache__\n',
      'pyproject.toml':
        '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.12"\ndependencies = ["pandas==2.2.3", "pytest==8.3.5"]\n[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n',
      'src/app/__init__.py': 'import pandas\n\ndef total(values):\n    return pandas.Series(values).sum()\n',
      'tests/test_app.py': 'from app import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n',
    },
    install: 'uv sync',
    test: 'uv run pytest -q',
    folders: ['.venv'],
  },
  Cargo: {
    files: {
      '.gitignore': 'target\n',
      'Cargo.toml':
        '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nregex = "1"\nserde_json = "1"\n',
      'src/lib.rs':
        '#[test]\nfn matches() {\n    let text = serde_json::json!((0..20_000).collect::<Vec<_>>()).to_string();\n    for digits in 1..40 {\n        let pattern = regex::Regex::new(&format!("[0-9]{{1,{digits}}}")).unwrap();\n        assert!(pattern.find_iter(&text).count() >= 20_000);\n    }\n}\n',
    },
    install: 'cargo build',
    test: 'cargo test',
    folders: ['target'],
  },
  Go: {
    files: {
      'go.mod': 'module example.test/app\n\ngo 1.22\n\nrequire github.com/spf13/cobra v1.8.1\n',
      'app_test.go':
        'package app\n\nimport (\n\t"net/http/httptest"\n\t"testing"\n\n\t"github.com/spf13/cobra"\n)\n\nfunc TestRuns(t *testing.T) {\n\thttptest.NewServer(nil).Close()\n\tif (&cobra.Command{Use: "app"}).Name() != "app" {\n\t\tt.Fail()\n\t}\n}\n',
    },
    install: 'go mod tidy',
    test: 'go test -count=1 ./...',
    folders: ['../../.cache/go-build', '../../go/pkg/mod'],
  },
}
