shop:
  target: test
  outputs:
    test:
      type: hive
      host: 127.0.0.1
      port: "{{ env_var('PORT') | int }}"
      schema: shop
      threads: 2
      auth_type: ldap
      user: ann
      password: "{{ env_var('PASSWORD') }}"
      use_ssl: false
      use_http_transport: false
