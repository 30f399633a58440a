apiVersion: 1
datasources:
  - name: Ninefold metrics
    uid: ninefold-prometheus
    type: prometheus
    access: proxy
    url: $PROMETHEUS_URL
    isDefault: true
    jsonData: { timeInterval: 15s }
  - name: Ninefold runs
    uid: ninefold-postgres
    type: grafana-postgresql-datasource
    url: $POSTGRES_ADDRESS
    user: ninefold_reader
    secureJsonData:
      password: $NINEFOLD_READER_PASSWORD
    jsonData:
      database: $POSTGRES_DATABASE
      sslmode: $POSTGRES_SSLMODE
      postgresVersion: 1500
      maxOpenConns: 4
