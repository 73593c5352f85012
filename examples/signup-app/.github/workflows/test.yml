name: Test
on: [push, pull_request]
permissions:
  contents: read

jobs:
  playwright:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      # Holds the inbox that the first run fetches.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/postproof
          key: postproof-${{ runner.os }}-${{ hashFiles('package.json') }}
      - run: npm install
      - run: npx playwright install --with-deps chromium
      - run: npx playwright test --reporter=list,html
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: playwright-report
          path: playwright-report
