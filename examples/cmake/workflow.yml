# A workflow for GitHub Actions. Copy it to .github/workflows/models.yml, and set the repository's
# variable OM2RT_SOURCE to what pip installs om2rt from: a wheel's URL, or git+URL@COMMIT.
name: models
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      OM2RT_SOURCE: ${{ vars.OM2RT_SOURCE }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Keep the compiler between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/om2rt/toolchains
          key: om2rt-${{ vars.OM2RT_SOURCE }}
      - run: pip install "$OM2RT_SOURCE"
      - run: cmake -B build -G Ninja -Dom2rt_DIR="$(om2rt --cmake-dir)"
      - run: cmake --build build
      - run: ctest --test-dir build --output-on-failure
