// kpl-node-share ROOT: prints the default threads of a process that may use 4096, with ROOT in place of /.
#include "src/node.h"

#include <stdio.h>

int main(int count, char **words) { return count != 2 || printf("%d", node_threads(4096, words[1])) < 0; }
