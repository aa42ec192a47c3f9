- id: ptxlint
  name: ptxlint
  description: Checks PTX as ptxas would, and finds bugs and slow code. Needs ptxlint on the PATH.
  entry: ptxlint
  language: system
  files: \.ptx$
  require_serial: true  # It spreads the files over the cores itself.
