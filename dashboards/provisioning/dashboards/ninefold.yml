apiVersion: 1
providers:
  - name: Ninefold
    folder: Ninefold
    type: file
    options: { path: /etc/ninefold/dashboards }
