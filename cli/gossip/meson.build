cli_sources += files('gossip.c', 'report.c', 'snapshot.c', 'swarm.c')
