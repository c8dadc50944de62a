name: Test and publish

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  BOOK_REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}
  BOOK_REPOSITORY_BRANCH: ${{ github.event.repository.default_branch }}
  BOOK_URL: https://${{ github.repository_owner }}.github.io/${{ github.event.repository.name }}/

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - uses: actions/setup-node@v7
        with:
          node-version-file: package.json
          cache: npm
      - run: .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  versions:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: pip install uv
      - name: The lowest wheels that pyproject.toml allows pass the unit tests
        run: |
          uv venv
          uv pip install --resolution lowest-direct --only-binary :all: -r pyproject.toml --extra book --extra dask
          uv pip install build editables hatchling hypothesis nbval pip playwright pytest pytest-xdist
          uv pip install --no-deps -e .
          .venv/bin/pytest -q -n 2

  publish:
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    needs: test
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
