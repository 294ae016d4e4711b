coordinator_sources += files('broker.c', 'command.c', 'outbox.c', 'secret.c')
