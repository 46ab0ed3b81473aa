name: rigproof
on: [push, pull_request]
permissions:
  contents: read
env:
  # The folder that holds rigproof.json.
  PROJECT: "."
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # rigproof is among the dependencies in package.json.
      - run: npm ci
      # Each series of Blender is built for one version of Python. It must not be older than your files.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: |
          sudo apt-get update
          sudo apt-get install -y libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1
          pip install "bpy==5.2.*"
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.PROJECT }}/.rigproof-cache
          key: rigproof-${{ github.sha }}
          restore-keys: rigproof-
      - run: >-
          npx --no -- rigproof check "$PROJECT"
          --markdown "$GITHUB_STEP_SUMMARY" --html report --junit report/junit.xml
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ env.PROJECT }}/.rigproof-cache
          key: rigproof-${{ github.sha }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report
