# Laid over docker-compose.yml. The name of a service that is down is not looked up elsewhere.
services:
  learner: {dns: 127.0.0.1}
  actor: {dns: 127.0.0.1}
  prometheus: {dns: 127.0.0.1}
