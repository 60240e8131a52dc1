/* A temporary directory for one test's stores and sockets. */
#pragma once

void scratch_create(void);
void scratch_remove(void);

/* The path of `name` in it, valid until the test ends. */
const char *scratch_path(const char *name);
