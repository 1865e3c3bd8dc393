import { FitAddon } from '@xterm/addon-fit'
import { WebLinksAddon } from '@xterm/addon-web-links'
import { type ITheme, Terminal } from '@xterm/xterm'
import { useTheme } from '../../state/theme.ts'
import '@xterm/xterm/css/xterm.css'
import { isMac } from '../../state/commands.ts'

const FONT_SIZE = 12

function currentTheme(): ITheme {
  const style = getComputedStyle(document.documentElement)
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim()
  return {
    background: token('canvas'),
    foreground: token('ink'),
    cursor: token('ink'),
    cursorAccent: token('canvas'),
    selectionBackground: token('line-strong'),
    red: token('danger'),
    green: token('accent'),
    yellow: token('warn'),
    blue: token('info'),
  }
}

/** A screen that fills `element` and follows the theme, until `signal` aborts. */
export async function openScreen(
  element: HTMLElement,
  signal: AbortSignal,
  openAddress: (address: string) => void,
): Promise<Terminal> {
  const fontFamily = '"JetBrains Mono Variable", monospace'
  // Cells are measured once, so the font must be there first.
  await document.fonts.load(`${FONT_SIZE}px ${fontFamily}`)
  signal.throwIfAborted()
  const screen = new Terminal({
    fontFamily,
    fontSize: FONT_SIZE,
    lineHeight: 1.25,
    scrollback: 5000,
    minimumContrastRatio: 4.5,
    theme: currentTheme(),
    linkHandler: { activate: (_, address) => openAddress(address) },
  })
  const fitter = new FitAddon()
  screen.loadAddon(fitter)
  screen.loadAddon(new WebLinksAddon((_, address) => openAddress(address)))
  screen.open(element)
  screen.attachCustomKeyEventHandler((event) => {
    const { ctrlKey, shiftKey, code } = event
    if (isMac || !ctrlKey) return true
    if (code === 'KeyC' && shiftKey) {
      // Most terminals copy on these keys, where a browser would open its inspector.
      event.preventDefault()
      if (screen.hasSelection()) void navigator.clipboard.writeText(screen.getSelection())
      return false
    }
    // The browser copies and pastes when the terminal leaves these keys alone.
    return !(code === 'KeyV' || (code === 'KeyC' && screen.hasSelection()))
  })
  const sizes = new ResizeObserver(() => fitter.fit())
  sizes.observe(element)
  fitter.fit()
  const recolour = () => Object.assign(screen.options, { theme: currentTheme() })
  const stopRecolouring = useTheme.subscribe(recolour)
  signal.addEventListener('abort', () => {
    stopRecolouring()
    sizes.disconnect()
    screen.dispose()
  })
  return screen
}
