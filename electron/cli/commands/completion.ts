import { Argument, Command } from 'commander'
import { candidatesFor } from '../candidates.ts'
import { inert, print } from '../output.ts'

// Each script asks `coppice completion SHELL -- WORDS…` for lines of a value, a tab and a description. With no
// line, the shell offers its files. A value can be an agent's file name, so none is ever expanded.
const scripts = {
  bash: `_coppice() {
  local value quoted
  COMPREPLY=()
  while IFS=$'\\t' read -r value _; do
    printf -v quoted %q "$value"
    COMPREPLY+=("$quoted")
  done < <(coppice completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _coppice coppice`,
  zsh: `_coppice() {
  local value about
  local -a found
  while IFS=$'\\t' read -r value about; do
    found+=("\${\${value//\\\\/\\\\\\\\}//:/\\\\:}\${about:+:$about}")
  done < <(coppice completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)
  if (( $#found )); then _describe coppice found; else _files; fi
}
(( $+functions[compdef] )) || { autoload -U compinit && compinit }
compdef _coppice coppice`,
  fish: `function _coppice
  set -l word (commandline -ct)
  coppice completion fish -- (commandline -opc)[2..] "$word" 2>/dev/null | string match -er . || __fish_complete_path "$word"
end
complete -c coppice -f -a '(_coppice)'`,
}

export const completion = new Command('completion')
  .description('print the script that gives a shell tab completion')
  .addArgument(new Argument('<shell>').choices(Object.keys(scripts)))
  .argument('[typed...]', 'the words after `coppice`, when that script asks what the last one may become')
  .action(async function (shell: keyof typeof scripts, typed: string[]) {
    const asJson = this.optsWithGlobals().json === true
    if (typed.length === 0) return print({ json: { script: scripts[shell] }, text: scripts[shell] }, asJson)
    const found = await candidatesFor(this.parent ?? this, typed)
    const lines = found.map(({ value, about = '' }) => `${value}\t${inert(about).replace(/\s+/g, ' ')}`)
    print({ json: found, text: lines.join('\n') }, asJson)
  })
