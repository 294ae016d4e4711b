/* The operator's commands. Each takes the arguments from its own name on, and returns the exit status. */
#pragma once

int command_replay(int argc, char **argv);
int command_suggest(int argc, char **argv);
int command_init(int argc, char **argv);
int command_keygen(int argc, char **argv);
int command_check(int argc, char **argv);
int command_up(int argc, char **argv);
int command_compose(int argc, char **argv);
int command_status(int argc, char **argv);
int command_history(int argc, char **argv);
int command_mute(int argc, char **argv);
int command_test_alert(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_gossip(int argc, char **argv);
