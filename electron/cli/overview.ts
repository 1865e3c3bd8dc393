import type { Command, Help } from 'commander'

/** `coppice --help`. With a line for every command, those that most people need would scroll out of sight. */
export function overview(
  program: Command,
  help: Help,
  everyday: Command[],
  groups: Record<string, Command[]>,
): string {
  const usage = (command: Command) => help.subcommandTerm(command).replace(' [options]', '')
  const others = (commands: Command[]) =>
    commands.filter((one) => !everyday.includes(one)).map((one) => one.name())
  const sections: Record<string, [string, string][]> = {
    Usage: [
      ['coppice [dir]', 'open the window, on that repository if one is given'],
      ['coppice <command> --help', 'say what a command does, and list its options'],
    ],
    'Everyday commands': everyday.map((command) => [usage(command), command.description()]),
    'More commands': Object.entries(groups).map(([title, commands]) => [title, others(commands).join(', ')]),
    Options: program.options.map(({ flags, description }) => [flags, description]),
  }
  const width = Math.max(...Object.values(sections).flatMap((rows) => rows.map(([term]) => term.length)))
  const blocks = Object.entries(sections).map(([title, rows]) =>
    [`${title}:`, ...rows.map(([term, text]) => help.formatItem(term, width, text, help))].join('\n'),
  )
  return `${[program.description(), ...blocks].join('\n\n')}\n`
}
