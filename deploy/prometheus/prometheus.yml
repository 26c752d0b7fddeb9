global:
  scrape_interval: 2s # a learner stays for five seconds after its last update
  evaluation_interval: 2s

rule_files: [alerts.yml]

# Actors are not scraped. The learner relays their figures, wherever they run.
scrape_configs:
  - job_name: learner
    static_configs: [{targets: ["learner:9410"]}]
  - job_name: league
    static_configs: [{targets: ["league:9413"]}]
  - job_name: monitor
    static_configs: [{targets: ["monitor:9411"]}]
