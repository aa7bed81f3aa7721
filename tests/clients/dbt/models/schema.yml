version: 2
models:
  - name: ledger
    columns:
      - name: id
        data_tests: [unique, not_null]
