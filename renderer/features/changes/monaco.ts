import 'monaco-editor/features/clipboard/register.js'
import 'monaco-editor/features/codicon/register.js'
import 'monaco-editor/features/diffEditor/register.js'
import 'monaco-editor/features/find/register.js'
import 'monaco-editor/features/unicodeHighlighter/register.js'
import 'monaco-editor/languages/register.all.js'
import EditorWorker from 'monaco-editor/editor/editor.worker.js?worker'
import { editor, languages } from 'monaco-editor/editor.js'

export { editor }

Object.assign(self, { MonacoEnvironment: { getWorker: () => new EditorWorker() } })

export function languageOf(path: string): string {
  const name = path.slice(path.lastIndexOf('/') + 1)
  // Monaco colours JSON only through a language server, and JavaScript's rules do as well for a diff.
  if (/\.jsonc?$/.test(name)) return 'javascript'
  const matches = ({ extensions, filenames }: languages.ILanguageExtensionPoint) =>
    filenames?.includes(name) || extensions?.some((extension) => name.endsWith(extension))
  return languages.getLanguages().find(matches)?.id ?? 'plaintext'
}

const darkScheme = matchMedia('(prefers-color-scheme: dark)')

function applyTheme(): void {
  const dark = darkScheme.matches
  // The build shortens #ffffff to #fff, which Monaco's token colours do not accept.
  const token = (name: string) =>
    getComputedStyle(document.documentElement)
      .getPropertyValue(`--${name}`)
      .trim()
      .replace(/^#(\w)(\w)(\w)$/, '#$1$1$2$2$3$3')
  const syntax = dark
    ? { keyword: 'c9a5f7', string: 'a3d6ae', number: 'f0c38a', type: '8fc4f7', regexp: 'f0c38a' }
    : { keyword: '6f35b5', string: '14613a', number: '854a00', type: '1a55ad', regexp: '854a00' }
  editor.defineTheme('coppice', {
    base: dark ? 'vs-dark' : 'vs',
    inherit: true,
    rules: [
      { token: '', foreground: token('ink') },
      { token: 'comment', foreground: token('muted') },
      ...Object.entries(syntax).map(([name, foreground]) => ({ token: name, foreground })),
    ],
    colors: {
      'editor.background': token('canvas'),
      'editor.foreground': token('ink'),
      'editorLineNumber.foreground': token('muted'),
      'editorLineNumber.activeForeground': token('muted'),
      'editorWidget.background': token('card'),
      focusBorder: '#00000000',
      'scrollbar.shadow': '#00000000',
      'diffEditor.insertedLineBackground': token('added-wash'),
      'diffEditor.removedLineBackground': token('danger-wash'),
      'diffEditor.insertedTextBackground': `${token('accent')}26`,
      'diffEditor.removedTextBackground': `${token('danger')}26`,
      'diffEditor.diagonalFill': token('line'),
      'diffEditor.border': token('line'),
      'diffEditor.unchangedRegionBackground': token('panel'),
      'diffEditor.unchangedRegionForeground': token('muted'),
      'diffEditor.unchangedRegionShadow': '#00000000',
    },
  })
  editor.setTheme('coppice')
}

applyTheme()
darkScheme.addEventListener('change', applyTheme)
void document.fonts.load('12px "JetBrains Mono Variable"').then(() => editor.remeasureFonts())
