import { create } from 'zustand'
import { getPreference, onPreferences } from './preferences.ts'

/** The preference. */
export const THEME = 'theme'

export const themeNames = { system: 'System', light: 'Light', dark: 'Dark' }

const systemIsDark = matchMedia('(prefers-color-scheme: dark)')

/** It changes once the page has its new colours, so a listener can read them. */
export const useTheme = create<'dark' | 'light'>(() => 'light')

export function followTheme(): void {
  function apply() {
    const chosen = getPreference(THEME)
    const theme = chosen === 'dark' || (chosen !== 'light' && systemIsDark.matches) ? 'dark' : 'light'
    if (document.documentElement.dataset.theme === theme) return
    document.documentElement.dataset.theme = theme
    useTheme.setState(theme, true)
  }
  apply()
  onPreferences(apply)
  systemIsDark.addEventListener('change', apply)
}
