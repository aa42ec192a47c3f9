- id: ptxlint
  name: ptxlint
  description: Checks PTX as ptxas would, and finds bugs and slow code. Needs ptxlint on the PATH.
  entry: ptxlint
  language: system
  files: \.ptx$
  require_serial: true  # It spreads the files over the cores itself.
- id: ptxkit-fmt
  name: ptxkit fmt
  description: Lays PTX out in the one style. Needs ptxkit on the PATH.
  entry: ptxkit fmt
  language: system
  files: \.ptx(\.inc)?$
- id: ptxlint-pip
  name: ptxlint
  description: The ptxlint hook, for which pre-commit builds and installs the Python package.
  entry: ptxlint
  language: python
  files: \.ptx$
  require_serial: true
- id: ptxkit-fmt-pip
  name: ptxkit fmt
  description: The ptxkit-fmt hook, for which pre-commit builds and installs the Python package.
  entry: ptxkit fmt
  language: python
  files: \.ptx(\.inc)?$
