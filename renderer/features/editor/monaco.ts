import { useTheme } from '../../state/theme.ts'
import { nameOf } from '../../ui/paths.ts'
import 'monaco-editor/features/clipboard/register.js'
import 'monaco-editor/features/codicon/register.js'
import 'monaco-editor/features/comment/register.js'
import 'monaco-editor/features/contextmenu/register.js'
import 'monaco-editor/features/diffEditor/register.js'
import 'monaco-editor/features/find/register.js'
import 'monaco-editor/features/hover/register.js'
import 'monaco-editor/features/inlineCompletions/register.js'
import 'monaco-editor/features/multicursor/register.js'
import 'monaco-editor/features/linesOperations/register.js'
import 'monaco-editor/features/wordOperations/register.js'
import 'monaco-editor/features/unicodeHighlighter/register.js'
import 'monaco-editor/languages/definitions/register.all.js'
import EditorWorker from 'monaco-editor/editor/editor.worker.js?worker'
import './monaco.css'
import { StandaloneServices } from 'monaco-editor/editor/standalone/browser/standaloneServices.js'
import { editor, languages } from 'monaco-editor/editor.js'
import { hostDiffProvider } from './host-diff.ts'

export { editor, languages }

export const commonOptions: editor.IEditorOptions = {
  automaticLayout: true,
  fontFamily: '"JetBrains Mono Variable", monospace',
  fontSize: 12,
  lineHeight: 19,
  minimap: { enabled: false },
  scrollbar: { verticalScrollbarSize: 8, horizontalScrollbarSize: 8, useShadows: false },
  scrollBeyondLastLine: false,
  glyphMargin: false,
  lineNumbersMinChars: 4,
  unusualLineTerminators: 'off',
  dragAndDrop: false,
  fixedOverflowWidgets: true,
  // The other modifier goes to a definition.
  multiCursorModifier: 'alt',
  inlineSuggest: { showToolbar: 'never' },
}

// Before anything else uses Monaco, which fixes its services on first use.
StandaloneServices.initialize({ diffProviderFactoryService: { createDiffProvider: () => hostDiffProvider } })

Object.assign(self, { MonacoEnvironment: { getWorker: () => new EditorWorker() } })

const loading = new Map<string, Promise<string>>()

/** Monaco colours removed lines only once, so the language's rules must be there before the diff is. */
export function loadLanguageOf(path: string): Promise<string> {
  const language = languageOf(path)
  const loaded =
    loading.get(language) ??
    editor.colorize('', language, {}).then(
      () => language,
      () => 'plaintext',
    )
  loading.set(language, loaded)
  return loaded
}

const MOST_LINES_COLOURED_AT_ONCE = 3000

export function colourNow(model: editor.ITextModel): void {
  const { tokenization } = model as unknown as { tokenization: { forceTokenization(line: number): void } }
  tokenization.forceTokenization(Math.min(model.getLineCount(), MOST_LINES_COLOURED_AT_ONCE))
}

function languageOf(path: string): string {
  const name = nameOf(path)
  // Monaco colours JSON only through a language server, and JavaScript's rules do as well for a diff.
  if (/\.jsonc?$/.test(name)) return 'javascript'
  const matches = ({ extensions, filenames }: languages.ILanguageExtensionPoint) =>
    filenames?.includes(name) || extensions?.some((extension) => name.endsWith(extension))
  return languages.getLanguages().find(matches)?.id ?? 'plaintext'
}

function applyTheme(): void {
  const dark = useTheme.getState() === 'dark'
  // The build shortens #ffffff to #fff, which Monaco's token colours do not accept.
  const token = (name: string) =>
    getComputedStyle(document.documentElement)
      .getPropertyValue(`--${name}`)
      .trim()
      .replace(/^#(\w)(\w)(\w)$/, '#$1$1$2$2$3$3')
  const syntax = { keyword: 'keyword', string: 'string', number: 'number', type: 'type', regexp: 'number' }
  editor.defineTheme('coppice', {
    base: dark ? 'vs-dark' : 'vs',
    inherit: true,
    rules: [
      { token: '', foreground: token('ink') },
      { token: 'delimiter', foreground: token('ink') },
      { token: 'comment', foreground: token('muted') },
      ...Object.entries(syntax).map(([name, colour]) => ({ token: name, foreground: token(colour) })),
    ],
    colors: {
      'editor.background': token('canvas'),
      'editor.foreground': token('ink'),
      'editorLineNumber.foreground': token('muted'),
      'editorLineNumber.activeForeground': token('muted'),
      'editorWidget.background': token('card'),
      'editorHoverWidget.border': token('line-strong'),
      'editorGhostText.foreground': token('muted'),
      'editorError.foreground': token('danger'),
      'editorWarning.foreground': token('warn'),
      'editor.lineHighlightBackground': token('panel'),
      'menu.background': token('card'),
      'menu.selectionBackground': token('selected'),
      'menu.selectionForeground': token('ink'),
      ...Object.fromEntries(
        [1, 2, 3].map((depth) => [`editorBracketHighlight.foreground${depth}`, token('ink')]),
      ),
      'editorBracketHighlight.unexpectedBracket.foreground': token('ink'),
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
useTheme.subscribe(applyTheme)
void document.fonts.load('12px "JetBrains Mono Variable"').then(() => editor.remeasureFonts())
