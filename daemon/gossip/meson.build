daemon_sources += files('exchange.c', 'gossip.c', 'outcome.c', 'partners.c', 'samples.c', 'trigger.c')
