name: Shapes
on: [push, pull_request]

permissions:
  contents: read

jobs:
  shapes:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true  # for models in Git LFS
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "symshape @ git+https://github.com/OWNER/symshape@COMMIT"
      - run: symshape check models
