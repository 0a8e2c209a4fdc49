- id: vrml-validate
  name: vrml validate
  description: Report the faults in VRML 1.0 and VRML97 worlds.
  entry: vrml validate
  language: python
  files: '(?i)\.(wrl|wrz|wrl\.gz|vrml)$'
  # One call: it uses every core itself, and checks a file that several worlds inline only once.
  require_serial: true

- id: vrml-print
  name: vrml print
  description: Rewrite VRML worlds in the canonical layout.
  entry: vrml print --write
  language: python
  files: '(?i)\.(wrl|wrz|wrl\.gz|vrml)$'
  require_serial: true
