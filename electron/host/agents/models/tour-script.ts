// What the tour's three agents say and do. The tools that they call are the real ones.
export interface TourStep {
  say: string
  call?: { name: string; input: Record<string, string> }
  /** The call is meant to fail. */
  fails?: true
}

const run = (command: string) => ({ name: 'run_in_terminal', input: { command } })
const read = (filePath: string) => ({ name: 'read_file', input: { filePath } })
const replace = (filePath: string, oldString: string, newString: string) => ({
  name: 'replace_string_in_file',
  input: { filePath, oldString, newString },
})

const DARK_THEME = `@media (prefers-color-scheme: dark) {
  body {
    color: #e7ece6;
    background: #161b17;
  }

  a {
    color: #8fd19e;
  }
}`

const LINK_STYLE = 'a {\n  color: #2f6b3c;\n}'

/** By task. */
export const tourScripts: Record<string, TourStep[]> = {
  'Fix what the site check finds': [
    { say: 'I will run the check first.', call: run('sh check.sh'), fails: true },
    { say: 'Both faults are in `index.html`.', call: read('index.html') },
    { say: 'The link is misspelt.', call: replace('index.html', 'varietes.html', 'varieties.html') },
    {
      say: 'The image needs a description.',
      call: replace('index.html', '<img src="apple.svg">', '<img src="apple.svg" alt="A red apple">'),
    },
    { say: 'Now the check again.', call: run('sh check.sh') },
    {
      say: 'I fixed a link and described an image, and the check passes.\n\n**Try reviewing.** Each fix is a hunk in Changes. Accept one and reject the other, with the buttons or with `J`, `K`, `A` and `R`.',
    },
  ],
  'Add a dark theme': [
    { say: 'The colours are in the stylesheet.', call: read('style.css') },
    {
      say: "I will follow the system's theme.",
      call: replace('style.css', LINK_STYLE, `${LINK_STYLE}\n\n${DARK_THEME}`),
    },
    { say: 'Now a wrong turn, on purpose.', call: run('mv varieties.html old.txt') },
    {
      say: 'I added the theme, and then a command of mine took a page off the site.\n\n**Try going back.** Open Checkpoints, and restore the one that edited `style.css`. The page returns and the theme stays.',
    },
  ],
  'Format files when they are saved': [
    {
      say: 'That is an editor setting. Its file can also change what agents may do, so Coppice asks you first.\n\n**Try answering.** Read the change, then allow or deny it.',
      call: {
        name: 'create_file',
        input: { filePath: '.vscode/settings.json', content: '{\n  "editor.formatOnSave": true\n}\n' },
      },
    },
    {
      say: "The setting is in this session's worktree, and nowhere else.\n\n**Try landing it.** Accept the change, then press Merge… to bring it into the sample's main branch.",
    },
  ],
}
