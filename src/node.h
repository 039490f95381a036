// This process's share of its node, as its launcher and its container set it.
#ifndef KPL_SRC_NODE_H
#define KPL_SRC_NODE_H

// This rank's place among the ranks on its node; 0 with no launcher.
int node_rank(void);
// The same among all the ranks of its job.
int job_rank(void);
// The threads to use by default, of the `most` that OpenMP would start. Every path that it reads starts with `root`,
// which is "" for this machine's own files.
int node_threads(int most, const char *root);

#endif
