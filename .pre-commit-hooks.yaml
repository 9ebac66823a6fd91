- id: mcpdesk
  name: Check mcp.json
  description: Checks Cursor's mcp.json for errors, secrets and entries that fail or endanger teammates. Needs mcpdesk on PATH.
  entry: mcpdesk check --portable --strict
  # A directory's name may start with a hyphen.
  args: ["--"]
  language: system
  files: (^|/)\.cursor/(mcp|mcpdesk)\.json$
  # Without this, pre-commit omits symbolic links.
  types: []
  require_serial: true
