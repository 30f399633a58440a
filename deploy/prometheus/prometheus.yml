# For docker-compose.yml, where a service's name resolves to all of its replicas.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: ninefold
    dns_sd_configs:
      # The final dot keeps the host's search domains out of it.
      - { names: [ingest., perception., perception-gpu., solver., coordinator.], type: A, port: 9464, refresh_interval: 15s }
    relabel_configs:
      - { source_labels: [__meta_dns_name], regex: '(.*?)\.?', target_label: role }
