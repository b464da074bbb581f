repos:
  - repo: local
    hooks:
      - id: shapes
        name: shapes match their snapshots
        language: python
        additional_dependencies: ["symshape @ git+https://github.com/OWNER/symshape@COMMIT"]
        entry: symshape check models
        files: ^models/
        pass_filenames: false
