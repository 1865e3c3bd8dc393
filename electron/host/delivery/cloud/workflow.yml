# Runs the tasks that Coppice sends to its GitHub Actions target.
# It needs the repository variable COPPICE_SOURCE, the git URL of Coppice, and each secret that is named below.
name: Coppice
run-name: Coppice session ${{ inputs.session }}

on:
  workflow_dispatch:
    inputs:
      session:
        description: The session that the run is for
        required: true
      commit:
        description: The commit to start from
        required: true
      task:
        description: What the agent is to do
        required: true
      model:
        description: PROVIDER/ID
        required: true
      agent:
        description: A custom agent
        required: false

# The work comes back as an artifact, so the job can push nothing.
permissions:
  contents: read

jobs:
  agent:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      # Settings, hooks and MCP servers come from this checkout of the default branch, and not from the agent's commits.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Set up the sandbox
        if: runner.environment == 'github-hosted'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      - name: Install Coppice
        env:
          SOURCE: ${{ vars.COPPICE_SOURCE }}
          SETTINGS: "{}"
        run: |
          cd "$RUNNER_TEMP"
          git clone -q --depth 1 -- "${SOURCE:?Set the repository variable COPPICE_SOURCE.}" coppice
          mkdir bin data
          printf '#!/bin/sh\nexec node "%s/coppice/scripts/launch.js" "$@"\n' "$PWD" > bin/coppice
          chmod +x bin/coppice
          bin/coppice --version
          printf '%s' "$SETTINGS" > data/settings.json
          echo "$PWD/bin" >> "$GITHUB_PATH"
          echo "COPPICE_HOME=$PWD/data" >> "$GITHUB_ENV"
          git -C "$GITHUB_WORKSPACE" config user.name 'github-actions[bot]'
          git -C "$GITHUB_WORKSPACE" config user.email '41898282+github-actions[bot]@users.noreply.github.com'

      # Inputs reach the shell only as variables. The agent's output stays out of the log, where a line can be a command.
      - name: Run the task
        env:
          TASK: ${{ inputs.task }}
          COMMIT: ${{ inputs.commit }}
          MODEL: ${{ inputs.model }}
          AGENT: ${{ inputs.agent }}
        run: |
          cd "$RUNNER_TEMP"
          status=0
          coppice run --json --trust --permissions autopilot --repo "$GITHUB_WORKSPACE" \
            --base="$COMMIT" --model="$MODEL" --agent="${AGENT:-Agent}" -- "$TASK" > outcome.json 2> progress.log || status=$?
          while [ "$status" = 3 ]; do
            status=0
            coppice deny "$(node -p 'require("./outcome.json").id')" --json \
              --reason 'Nobody is here to approve this.' > next.json 2>> progress.log || status=$?
            mv next.json outcome.json
          done
          [ "$status" = 0 ] || node -p '"Coppice: " + JSON.stringify(require("./outcome.json").error.message)'
          exit "$status"

      - name: Pack the work
        if: always()
        run: |
          cd "$RUNNER_TEMP"
          session=$(coppice list --json | node -p 'JSON.parse(fs.readFileSync(0))[0]?.id ?? ""')
          [ -n "$session" ] || exit 0
          coppice stop "$session" > /dev/null
          coppice pack "$session" result
          coppice shutdown

      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: coppice
          path: ${{ runner.temp }}/result
          retention-days: 14
