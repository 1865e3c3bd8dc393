/** From weakest to strongest. `repository` is the user's own choice for one repository. */
export type SettingSource = 'default' | 'user' | 'workspace' | 'repository' | 'policy'

export const sourceWords: Record<SettingSource, string> = {
  default: 'the defaults',
  user: 'your settings',
  workspace: "the repository's .vscode/settings.json",
  repository: 'your settings for this repository',
  policy: "your administrator's policy",
}

export interface SettingEntry {
  key: string
  description: string
  /** The control that suits it. A list is the choice of values. */
  form: 'boolean' | 'number' | 'text' | 'lines' | 'json' | string[]
  /** What holds, with every layer taken into account. */
  value: unknown
  source: SettingSource
  /** What the layer being edited says, if anything. */
  own?: unknown
  /** The layers add to one another, so an edit starts from `own`. */
  merges: boolean
}
