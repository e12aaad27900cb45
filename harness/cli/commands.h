/* The commands. Each gets the arguments from its own name on, and says whether it succeeded. */
#pragma once

#include "base/error.h"

bool command_list(char **arguments, GError **error);
bool command_run(char **arguments, GError **error);
bool command_advise(char **arguments, GError **error);
bool command_check(char **arguments, GError **error);
bool command_compare(char **arguments, GError **error);
bool command_merge(char **arguments, GError **error);
bool command_calibrate(char **arguments, GError **error);
bool command_inspect(char **arguments, GError **error);
bool command_report(char **arguments, GError **error);
bool command_doctor(char **arguments, GError **error);
