apiVersion: 1
providers:
  - name: troupe
    type: file
    options: {path: /etc/grafana/dashboards}
