name: llm-canary
description: Run an llm-canary command, and keep its report in one pull request comment.
branding: {icon: feather, color: yellow}

inputs:
  command:
    description: What follows `llm-canary`. Quotes and `*` work as in a shell, but no shell runs it.
    default: run canary.yaml --strict
  working-directory:
    description: The folder in which the command runs.
    default: .
  stdout:
    description: A file that takes the command's standard output, such as a shard's `--json` result.
    default: ""
  python:
    description: The Python to install into, for suites that import your code. By default, an environment of its own.
    default: ""
  cache-models:
    description: Whether to keep downloaded models in the repository's Actions cache.
    default: "true"
  comment:
    description: Whether to comment on the pull request.
    default: "true"
  comment-key:
    description: Names the comment. By default each job has its own.
    default: ""
  token:
    description: The token that writes the comment. It needs the permission to write pull requests.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: The command's exit code. Empty if it never started.
    value: ${{ steps.run.outputs.exit-code }}

# Inputs travel in environment variables, so that none is ever part of a script.
runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false # The job's own bot keeps the job's own Python.

    # First, so that the last verdict is gone even if the runner is lost.
    - name: Mark the comment as running
      if: inputs.comment != 'false'
      continue-on-error: true
      shell: bash
      run: source "$GITHUB_ACTION_PATH/action/python.sh" comment.py running
      env:
        ACTION_PYTHON: ${{ steps.python.outputs.python-path }}
        ACTION_TARGET: ${{ inputs.python }}
        ACTION_TOKEN: ${{ inputs.token }}
        ACTION_KEY: ${{ inputs.comment-key }}
        ACTION_MATRIX: ${{ toJSON(matrix) }}

    - id: install
      name: Install llm-canary
      shell: bash
      run: source "$GITHUB_ACTION_PATH/action/python.sh" install.py
      env:
        ACTION_PYTHON: ${{ steps.python.outputs.python-path }}
        ACTION_TARGET: ${{ inputs.python }}

    - id: models
      name: Find the models' folder
      if: inputs.cache-models != 'false'
      continue-on-error: true
      shell: bash
      run: source "$GITHUB_ACTION_PATH/action/python.sh" models.py
      env:
        ACTION_PYTHON: ${{ steps.install.outputs.python }}

    - id: restore
      if: steps.models.outputs.path != ''
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.models.outputs.path }}
        key: ${{ steps.models.outputs.prefix }}
        restore-keys: ${{ steps.models.outputs.prefix }}

    - id: run
      name: Run llm-canary
      shell: bash
      run: source "$GITHUB_ACTION_PATH/action/python.sh" run.py
      env:
        ACTION_PYTHON: ${{ steps.install.outputs.python }}
        ACTION_COMMAND: ${{ inputs.command }}
        ACTION_FOLDER: ${{ inputs.working-directory }}
        ACTION_STDOUT: ${{ inputs.stdout }}

    - name: Comment on the pull request
      if: always() && inputs.comment != 'false'
      continue-on-error: true
      shell: bash
      run: source "$GITHUB_ACTION_PATH/action/python.sh" comment.py finished
      env:
        ACTION_PYTHON: ${{ steps.python.outputs.python-path }}
        ACTION_TARGET: ${{ inputs.python }}
        ACTION_TOKEN: ${{ inputs.token }}
        ACTION_KEY: ${{ inputs.comment-key }}
        ACTION_MATRIX: ${{ toJSON(matrix) }}
        ACTION_EXIT_CODE: ${{ steps.run.outputs.exit-code }}
        ACTION_REPORT: ${{ steps.run.outputs.report }}

    - id: downloaded
      name: List the models
      if: ${{ !cancelled() && steps.models.outputs.path != '' }}
      continue-on-error: true
      shell: bash
      run: source "$GITHUB_ACTION_PATH/action/python.sh" models.py
      env:
        ACTION_PYTHON: ${{ steps.install.outputs.python }}

    # The cache action alone would save only after a job that passed, and never again under the same key.
    - if: ${{ !cancelled() && steps.downloaded.outputs.key != '' && steps.downloaded.outputs.key != steps.restore.outputs.cache-matched-key }}
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.downloaded.outputs.path }}
        key: ${{ steps.downloaded.outputs.key }}
