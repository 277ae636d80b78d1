- id: bbj-bot
  name: bbj-bot
  description: Checks BBj programs, and BBj in the fenced blocks of Markdown.
  entry: bbj-bot check --no-model
  # So that a file whose name begins with a hyphen is not taken for an option.
  args: [--]
  language: python
  files: (?i)\.(bbj|bbx|src|aon|prc|bbjt|cdf|md|mdx|markdown)$
  exclude: (?i)(^|/)config[^/]*\.bbx$
  require_serial: true
